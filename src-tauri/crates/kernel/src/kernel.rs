//! A running kernel, as the rest of the app sees it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use assay_envs::manifest;
use assay_protocol::{Environment, Error, Language, Output, Result};
use assay_sandbox::{AccessPlan, AccessReceiver, FileAccess};
use futures_util::FutureExt;
use serde_json::Value;
use tokio::{
    sync::{Mutex, mpsc, oneshot},
    time::timeout,
};

use crate::{
    End, Executed, Execution, Launch, Listener, bytecode, cell,
    launch::Started,
    running::QueuedCell,
    supervisor::{self, ExitReason, Request, SupervisorHandle},
    wire::{self, Ready},
};

/// A first start from a network drive, or under a virus scanner, can be very slow.
const START_LIMIT: Duration = Duration::from_secs(120);
const QUERY_LIMIT: Duration = Duration::from_secs(20);
/// A cell may be compiled twice, which must not be felt.
const PREPARED_BYTES: usize = 16 << 10;

/// One worker process and all that it starts. Dropping it ends them.
pub struct Kernel {
    supervisor: SupervisorHandle,
    environment: Environment,
    libraries: Vec<PathBuf>,
    turn: Mutex<()>,
    /// The process from which the worker, and all that it starts, descend.
    pub process_id: Option<u32>,
    plan: Arc<AccessPlan>,
    accesses: Option<Arc<AccessReceiver>>,
}

impl Kernel {
    /// Dropping the future ends whatever it has started.
    pub async fn start(launch: Launch) -> Result<Self> {
        let Started { process, wire, sandbox_guard, workers } = launch.spawn().await?;
        let process_id = process.id();
        let plan = sandbox_guard.plan.clone();
        let accesses = sandbox_guard.file_link.as_ref().map(|link| link.log.clone());
        let (handle, ready) = supervisor::spawn(process, wire, sandbox_guard);
        let cause = match timeout(START_LIMIT, ready).await {
            Ok(Ok(ready)) => {
                let Ready { mut environment, libraries } = *ready;
                match launch.language {
                    Language::Python => drop(tokio::spawn(bytecode::compile(launch, workers))),
                    // R knows only its own home, which in a conda environment is not the way to start it again.
                    Language::R => environment.interpreter = launch.interpreter.to_string_lossy().into_owned(),
                }
                return Ok(Self {
                    supervisor: handle,
                    environment,
                    libraries,
                    turn: Mutex::new(()),
                    process_id,
                    plan,
                    accesses,
                });
            }
            Ok(Err(_)) => exit_reason(&handle).await.cause(),
            Err(_) => format!("it was not ready after {} seconds", START_LIMIT.as_secs()),
        };
        let printed = handle.transcript.lock().text();
        Err(launch.not_ready(&cause, &printed))
    }

    /// The name of the sandbox that it runs in, or "none".
    pub fn sandbox(&self) -> &'static str {
        assay_sandbox::sandbox_name()
    }

    /// The files that the worker and its subprocesses have used since the last call, in order. A read is given once.
    /// `None` if the sandbox has no supervisor.
    pub fn take_file_accesses(&self) -> Option<Vec<FileAccess>> {
        self.accesses.as_ref().map(|log| log.take())
    }

    /// The user's folder that was closed when the kernel started, and would have to be opened to read `path`.
    pub fn closed_folder(&self, path: &Path) -> Option<PathBuf> {
        self.plan.closed_folder(path)
    }

    /// Without the package manifest, which has its own method.
    pub fn environment(&self) -> Environment {
        self.environment.clone()
    }

    /// Package name to version, as on disk now.
    pub async fn package_manifest(&self) -> BTreeMap<String, String> {
        let libraries = self.libraries.clone();
        tokio::task::spawn_blocking(move || manifest::read(&libraries)).await.unwrap_or_default()
    }

    /// Lets an idle worker compile a cell while that is being stored. Nothing of it runs.
    pub fn prepare(&self, code: &str) {
        if code.len() <= PREPARED_BYTES {
            let _ = self.supervisor.requests.send(Request::Prepare(code.to_owned()));
        }
    }

    /// Cells run one at a time. Dropping the future interrupts its cell.
    pub async fn execute(&self, execution: Execution<'_>, listener: &dyn Listener) -> Executed {
        let Execution { code, revision, full_output, interrupt } = execution;
        let _turn = tokio::select! {
            biased;
            () = interrupt.notified() => return Executed::never_ran(End::Interrupted),
            turn = self.turn.lock() => turn,
        };
        let (events, event_queue) = mpsc::unbounded_channel();
        let (commands, command_queue) = mpsc::unbounded_channel();
        let frame = wire::execute_frame(code, revision);
        let _ = self.supervisor.cells.send(QueuedCell {
            frame,
            full_output: full_output.into(),
            every_byte: listener.wants_every_byte(),
            events,
            commands: command_queue,
        });
        match cell::follow(event_queue, commands, &self.supervisor.transcript, interrupt, listener).await {
            Some(executed) => executed,
            None => Executed::never_ran(exit_reason(&self.supervisor).await.end()),
        }
    }

    /// The running cell's outputs.
    pub fn outputs_so_far(&self) -> Vec<Output> {
        self.supervisor.transcript.lock().snapshot()
    }

    /// `query` is an object with `what` and that query's fields. Refused as `busy` while a cell runs.
    pub async fn query(&self, query: Value) -> Result<Value> {
        timeout(QUERY_LIMIT, self.ask(query)).await.unwrap_or_else(|_| {
            Err(Error::unavailable(format!(
                "The kernel did not answer within {} seconds. If it stays that way, restart it.",
                QUERY_LIMIT.as_secs()
            )))
        })
    }

    /// A query with no time limit, sent at once.
    pub fn ask(&self, query: Value) -> impl Future<Output = Result<Value>> + Send + use<> {
        let (reply, replied) = oneshot::channel();
        match query {
            Value::Object(query) => drop(self.supervisor.requests.send(Request::Query(query, reply))),
            _ => drop(reply.send(Err(Error::invalid("A query to a kernel must be an object with a `what`.")))),
        }
        let exited = self.exited();
        async move {
            match replied.await {
                Ok(result) => result,
                Err(_) => Err(Error::unavailable(exited.await)),
            }
        }
    }

    /// Returns when the whole process tree is gone. A running cell ends as [`End::Stopped`].
    pub async fn stop(&self) {
        let _ = self.supervisor.requests.send(Request::Stop);
        exit_reason(&self.supervisor).await;
    }

    /// Resolves, with the reason, when the kernel has ended in any way. It does not keep the kernel alive.
    pub fn exited(&self) -> impl Future<Output = String> + Send + 'static + use<> {
        exit_reason(&self.supervisor).map(|exit_reason| exit_reason.message())
    }

    pub fn is_alive(&self) -> bool {
        !self.supervisor.requests.is_closed()
    }
}

fn exit_reason(handle: &SupervisorHandle) -> impl Future<Output = ExitReason> + Send + use<> {
    let mut exit_reason = handle.exit_reason.clone();
    async move {
        exit_reason
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|exit_reason| exit_reason.clone())
            .unwrap_or(ExitReason::Stopped)
    }
}
