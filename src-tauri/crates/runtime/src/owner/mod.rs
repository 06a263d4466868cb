//! The one owner of a kernel's state. Its methods run one at a time, on the kernel's task.

mod cells;
mod lifecycle;
mod saves;

use std::{future::pending, sync::Arc};

use assay_protocol::{GenerationId, Result};
use tokio::{sync::watch, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use crate::{
    context::KernelContext,
    generation::Generation,
    host::RuntimeHost,
    running::Running,
    startup::StartupOutcome,
    view::KernelView,
    work::{OwnWork, Reply, Work},
};

pub struct KernelOwner {
    context: Arc<KernelContext>,
    view: watch::Sender<KernelView>,
    phase: Phase,
    /// The lineage of a process that a stop has ended, until that stop has been recorded.
    stopped_lineage: Option<GenerationId>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Off,
    Starting(Box<Startup>),
    Running(Box<Running>),
}

struct Startup {
    /// The generation as it was reserved. The task has its own copy, which a wake changes.
    generation: Generation,
    task: JoinHandle<StartupOutcome>,
    cancel: CancellationToken,
    waiting: Vec<Reply<()>>,
}

impl KernelOwner {
    pub fn new(context: Arc<KernelContext>, view: watch::Sender<KernelView>) -> Self {
        Self { context, view, phase: Phase::Off, stopped_lineage: None }
    }

    /// `stop` is cancelled when the kernel must end at once. The future must be polled to its end.
    pub async fn perform(&mut self, work: Work, host: Arc<dyn RuntimeHost>, stop: &CancellationToken) {
        match work {
            Work::Cell { request, entry, reply } => {
                let finished = self.run_cell(request, &entry, &host, stop).await;
                answer(reply, finished, host);
            }
            Work::Start { reply } => self.start(host, stop, reply).await,
            Work::Checkpoint { patience, ticket, reply } => {
                let checkpoint = self.checkpoint(patience, ticket, stop).await;
                answer(reply, checkpoint, host);
            }
            Work::Save { reason, notice_prefix, ticket, reply } => {
                let saved = self.save_on_request(&reason, notice_prefix, ticket, stop).await;
                answer(reply, saved, host);
            }
            Work::End { ending, then_start, reply } => match self.end(&ending, &*host).await {
                Ok(()) if then_start => self.start(host, stop, reply).await,
                ended => answer(reply, ended, host),
            },
        }
    }

    /// Waits until the kernel needs attention. The future can be dropped at any time.
    pub async fn next_own_work(&mut self) -> OwnWork {
        let _ = self.finish_startup().await;
        let Phase::Running(running) = &mut self.phase else { return pending().await };
        let saves_automatically = running.saves_automatically();
        tokio::select! {
            biased;
            _ = running.connection.exited() => OwnWork::CleanUp,
            () = self.context.options.closing.cancelled() => OwnWork::Close,
            task = running.idle.next_task(), if saves_automatically => OwnWork::Idle(task),
        }
    }

    pub async fn perform_own(&mut self, work: OwnWork, stop: &CancellationToken) {
        match work {
            OwnWork::CleanUp => self.shut_down(stop).await,
            OwnWork::Close => self.close(stop).await,
            OwnWork::Idle(task) => self.perform_idle_task(task, stop).await,
        }
    }

    fn generation(&self) -> Option<&Generation> {
        match &self.phase {
            Phase::Off => None,
            Phase::Starting(startup) => Some(&startup.generation),
            Phase::Running(running) => Some(&running.generation),
        }
    }
}

/// The host goes first, since whoever gets the reply may be about to hand the session to another process.
fn answer<T>(reply: Reply<T>, result: Result<T>, host: Arc<dyn RuntimeHost>) {
    drop(host);
    let _ = reply.send(result);
}
