//! The task that owns a worker. It reads the worker's output at all times, routes its frames, and cleans up when it
//! ends.

use std::{collections::HashMap, sync::Arc, time::Duration};

use assay_protocol::{Error, Result, Stream};
use assay_sandbox::{Exit, Process, SandboxGuard};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::timeout,
};

use crate::{
    End,
    running::{Call, CellEvent, QueuedCell, RunningCell},
    transcript::Transcript,
    wire::{Frame, Inbox, Incoming, Outbox, Ready, Wire},
};

const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
/// A process that escaped the tree can hold the pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

pub enum Request {
    Query(Map<String, Value>, oneshot::Sender<Result<Value>>),
    Prepare(String),
    Stop,
}

/// How a kernel ended.
#[derive(Debug, Clone)]
pub enum ExitReason {
    Stopped,
    Exited(Exit),
    /// The worker broke the protocol in this way.
    ProtocolError(String),
}

/// The `Kernel`'s channels to the supervisor. Dropping them stops the worker.
pub struct SupervisorHandle {
    pub cells: mpsc::UnboundedSender<QueuedCell>,
    pub requests: mpsc::UnboundedSender<Request>,
    pub exit_reason: watch::Receiver<Option<ExitReason>>,
    pub transcript: Arc<Mutex<Transcript>>,
}

struct Supervisor {
    process: Process,
    inbox: Inbox,
    outbox: Outbox,
    transcript: Arc<Mutex<Transcript>>,
    ready: Option<oneshot::Sender<Box<Ready>>>,
    cell: Option<RunningCell>,
    queries: HashMap<u64, oneshot::Sender<Result<Value>>>,
    last_query: u64,
}

pub fn spawn(
    process: Process,
    Wire { inbox, outbox }: Wire,
    sandbox_guard: SandboxGuard,
) -> (SupervisorHandle, oneshot::Receiver<Box<Ready>>) {
    let (cells, cell_queue) = mpsc::unbounded_channel();
    let (requests, request_queue) = mpsc::unbounded_channel();
    let (exit_sender, exit_reason) = watch::channel(None);
    let (ready, when_ready) = oneshot::channel();
    let transcript = Arc::<Mutex<Transcript>>::default();
    let mut supervisor = Supervisor {
        process,
        inbox,
        outbox,
        transcript: transcript.clone(),
        ready: Some(ready),
        cell: None,
        queries: HashMap::new(),
        last_query: 0,
    };
    tokio::spawn(async move {
        let exit_reason = supervisor.serve(cell_queue, request_queue).await;
        if !matches!(exit_reason, ExitReason::Stopped) {
            let was_ready = supervisor.ready.is_none();
            let is_in_cell = supervisor.cell.is_some();
            // A protocol error can quote what the worker sent, so only its kind is logged.
            match &exit_reason {
                ExitReason::Exited(exit) => tracing::warn!(%exit, was_ready, is_in_cell, "a worker ended by itself"),
                _ => tracing::warn!(was_ready, is_in_cell, "a worker broke the protocol, and is being ended"),
            }
        }
        supervisor.shut_down(&exit_reason).await;
        let _ = tokio::task::spawn_blocking(move || drop(sandbox_guard)).await;
        // This comes before the cell ends, so that whoever learns that the cell died finds the kernel dead.
        exit_sender.send_replace(Some(exit_reason.clone()));
        if let Some(cell) = supervisor.cell.take() {
            cell.end_without_kernel(exit_reason.end(), &mut supervisor.transcript.lock());
        }
    });
    (SupervisorHandle { cells, requests, exit_reason, transcript }, when_ready)
}

impl Supervisor {
    async fn serve(
        &mut self,
        mut cells: mpsc::UnboundedReceiver<QueuedCell>,
        mut requests: mpsc::UnboundedReceiver<Request>,
    ) -> ExitReason {
        loop {
            let is_idle = self.cell.is_none();
            tokio::select! {
                biased;
                request = requests.recv() => match request {
                    Some(Request::Query(query, reply)) => self.ask(query, reply),
                    Some(Request::Prepare(code)) if is_idle => self.outbox.prepare(&code),
                    Some(Request::Prepare(_)) => {}
                    Some(Request::Stop) | None => return ExitReason::Stopped,
                },
                Some(command) = async { Some(self.cell.as_mut()?.next_command().await) } => {
                    if let Some(cell) = &mut self.cell {
                        cell.handle_command(command, &self.process, &mut self.outbox);
                    }
                }
                Some(queued) = cells.recv(), if is_idle => {
                    if !queued.events.is_closed() {
                        self.cell = Some(RunningCell::begin(queued, &mut self.outbox, &mut self.transcript.lock()));
                    }
                }
                () = self.outbox.write_some() => {}
                exit = self.process.wait() => return ExitReason::Exited(exit),
                Some(incoming) = self.inbox.next() => {
                    if let Err(fault) = self.receive(incoming) {
                        return ExitReason::ProtocolError(fault);
                    }
                }
            }
            if let Some(cell) = &self.cell
                && self.transcript.lock().should_announce_update()
            {
                cell.notify(CellEvent::OutputUpdate);
            }
        }
    }

    /// Ends the worker's process tree, and reads the rest of its output.
    async fn shut_down(&mut self, exit_reason: &ExitReason) {
        if !matches!(exit_reason, ExitReason::Exited(_)) {
            self.process.end(self.cell.is_none() && self.ready.is_none());
            self.outbox.close();
            let ended = async {
                loop {
                    tokio::select! {
                        _ = self.process.wait() => break,
                        Some(incoming) = self.inbox.next() => drop(self.receive(incoming)),
                    }
                }
            };
            if timeout(EXIT_TIMEOUT, ended).await.is_err() {
                tracing::warn!("a kernel's launcher did not end in time");
                self.process.kill();
            }
        }
        let drained = async {
            while let Some(incoming) = self.inbox.next().await {
                let _ = self.receive(incoming);
            }
        };
        if timeout(DRAIN_TIMEOUT, drained).await.is_err() {
            tracing::warn!("a process that outlived its kernel still holds the kernel's output open");
        }
    }

    fn ask(&mut self, query: Map<String, Value>, reply: oneshot::Sender<Result<Value>>) {
        if self.cell.is_some() {
            let _ = reply.send(Err(Error::busy("The kernel is running a cell. Try again when it has ended.")));
            return;
        }
        self.last_query += 1;
        self.queries.retain(|_, waiting| !waiting.is_closed());
        self.queries.insert(self.last_query, reply);
        self.outbox.query(self.last_query, query);
    }

    fn receive(&mut self, incoming: Incoming) -> Result<(), String> {
        match incoming {
            Incoming::Text(stream, text) => self.transcript.lock().print(stream, &text),
            Incoming::Frame(frame, bytes) => self.route(frame, bytes),
            Incoming::Fault(fault) => return Err(fault),
        }
        Ok(())
    }

    fn route(&mut self, frame: Frame, bytes: usize) {
        match frame {
            Frame::Ready(ready) => {
                if let Some(waiting) = self.ready.take() {
                    let _ = waiting.send(ready);
                }
            }
            Frame::Started => {
                if let Some(cell) = &mut self.cell {
                    cell.start(&self.process);
                }
            }
            Frame::Output { output, display_id } => self.transcript.lock().display(output, display_id, bytes),
            Frame::Update { display_id, data, metadata } => {
                self.transcript.lock().update(&display_id, &data, &metadata, bytes)
            }
            Frame::Clear { wait } => self.transcript.lock().clear(wait),
            Frame::Host { id, tool, args, kwargs } => self.call(id, Call::Host { tool, args, kwargs }),
            Frame::Input { id, prompt, password } => self.call(id, Call::Input { prompt, password }),
            Frame::Done(done) => {
                if let Some(cell) = self.cell.take() {
                    cell.finish(done, &mut self.outbox, &mut self.transcript.lock());
                }
            }
            Frame::Reply { id, result, error } => {
                if let Some(waiting) = self.queries.remove(&id) {
                    let _ = waiting.send(error.map_or(Ok(result), |error| Err(Error::invalid(error))));
                }
            }
            Frame::UnreadableOutput(why) => self.transcript.lock().print(Stream::Stderr, &format!("[{why}]\n")),
            Frame::UnreadableCall { id, why } => self.outbox.answer(id, Err(why)),
            Frame::Unknown => tracing::debug!(bytes, "ignored a frame of an unknown type"),
        }
    }

    fn call(&mut self, id: u64, call: Call) {
        match &mut self.cell {
            Some(cell) => cell.call(id, call, &mut self.outbox),
            None => self.outbox.answer(id, Err("This works only while a cell is running.".into())),
        }
    }
}

impl ExitReason {
    /// The cause as a clause, such as "it exited with code 3".
    pub fn cause(&self) -> String {
        match self {
            Self::Stopped => "it was stopped".into(),
            Self::Exited(exit) => exit.to_string(),
            Self::ProtocolError(fault) => fault.clone(),
        }
    }

    pub fn message(&self) -> String {
        match self {
            Self::Stopped => "The kernel was stopped.".into(),
            _ => {
                format!("The kernel died: {}. Its variables are gone; the next cell starts a new kernel.", self.cause())
            }
        }
    }

    pub fn end(&self) -> End {
        if matches!(self, Self::Stopped) { End::Stopped } else { End::Died(self.message()) }
    }
}
