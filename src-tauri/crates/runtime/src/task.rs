//! A kernel's task: it gives the kernel's owner one piece of work at a time, and hears of stops and quits meanwhile.

use std::{collections::VecDeque, pin::pin, sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use crate::{
    context::{ENDED_BEFORE_SAVE, KernelContext},
    host::RuntimeHost,
    owner::KernelOwner,
    view::{KernelView, State},
    work::{OwnWork, Work},
};

/// How long a quit waits for an interrupted cell.
const CELL_PATIENCE: Duration = Duration::from_secs(5);

pub enum Message {
    Work(Box<Job>),
    /// The app is quitting, and the user does not want to wait for this kernel's variables.
    Abandon,
}

pub struct Job {
    pub work: Work,
    pub host: Arc<dyn RuntimeHost>,
    pub span: Span,
}

/// The kernel's own queue.
struct Mailbox {
    context: Arc<KernelContext>,
    messages: mpsc::UnboundedReceiver<Message>,
    /// Each job has the `stop` that was current when it arrived.
    jobs: VecDeque<(Box<Job>, CancellationToken)>,
    /// An immediate ending cancels this and makes a new one, so it cuts short the earlier work and none of the later.
    stop: CancellationToken,
}

/// The task ends when the sender is dropped.
pub fn spawn(context: Arc<KernelContext>, view: watch::Sender<KernelView>) -> mpsc::UnboundedSender<Message> {
    let (sender, messages) = mpsc::unbounded_channel();
    let span =
        tracing::info_span!(parent: None, "kernel", session_id = %context.session_id(), name = %context.spec.name);
    let owner = KernelOwner::new(context.clone(), view);
    let mailbox = Mailbox { context, messages, jobs: VecDeque::new(), stop: CancellationToken::new() };
    tokio::spawn(run(owner, mailbox, span));
    sender
}

async fn run(mut owner: KernelOwner, mut mailbox: Mailbox, own_span: Span) {
    loop {
        if let Some((job, stop)) = mailbox.jobs.pop_front() {
            let Job { work, host, span } = *job;
            mailbox.receive_during(owner.perform(work, host, &stop).instrument(span), true).await;
            continue;
        }
        tokio::select! {
            biased;
            message = mailbox.messages.recv() => match message {
                Some(message) => mailbox.accept(message),
                None => return,
            },
            work = owner.next_own_work() => {
                let stop = mailbox.stop.clone();
                let performing = Box::pin(owner.perform_own(work, &stop)).instrument(own_span.clone());
                mailbox.receive_during(performing, work != OwnWork::Close).await;
            }
        }
    }
}

impl Mailbox {
    async fn receive_during(&mut self, work: impl Future<Output = ()>, yields_to_closing: bool) {
        let context = self.context.clone();
        let mut work = pin!(work);
        let mut must_close = pin!(wait_until_closing_is_overdue(&context));
        let mut is_watching = yields_to_closing;
        loop {
            tokio::select! {
                biased;
                () = &mut work => return,
                Some(message) = self.messages.recv() => self.accept(message),
                () = &mut must_close, if is_watching => {
                    is_watching = false;
                    self.stop.cancel();
                }
            }
        }
    }

    fn accept(&mut self, message: Message) {
        let Message::Work(job) = message else { return self.stop.cancel() };
        if matches!(&job.work, Work::End { ending, .. } if ending.is_immediate()) {
            std::mem::take(&mut self.stop).cancel();
        }
        // A request to start need not wait for the cell that proves the kernel to be up.
        if matches!(job.work, Work::Start { .. }) && self.jobs.is_empty() && state(&self.context) == State::Busy {
            if let Work::Start { reply } = job.work {
                let _ = reply.send(Ok(()));
            }
            return;
        }
        self.jobs.push_back((job, self.stop.clone()));
    }
}

/// Resolves when the work under way must be cut short because the agent is closing.
///
/// A quit that saves the variables waits for a save with no limit, and briefly for a cell, which its host interrupts.
async fn wait_until_closing_is_overdue(context: &KernelContext) {
    context.options.closing.cancelled().await;
    if !context.is_saving_quit() {
        return;
    }
    let is_at_work = matches!(state(context), State::Busy | State::Saving);
    if is_at_work && context.generation().is_some_and(|generation| generation.last_revision.is_some()) {
        context.record_loss_at_quit(ENDED_BEFORE_SAVE);
    }
    loop {
        sleep(CELL_PATIENCE).await;
        if state(context) == State::Busy {
            tracing::warn!("a cell did not stop for the quit");
            return context.record_loss_at_quit("A cell was running, and did not stop when it was interrupted.");
        }
    }
}

fn state(context: &KernelContext) -> State {
    context.generation().map_or(State::Off, |generation| generation.state)
}
