//! The supervisor's side of a running cell, and the messages between the two sides.

use std::{
    collections::HashSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use assay_protocol::Usage;
use assay_sandbox::Process;
use serde_json::{Map, Value};
use tokio::sync::mpsc;

use crate::{
    End, Executed,
    transcript::{OutputUpdate, Transcript},
    wire::{Done, Outbox, Status},
};

/// A cell that waits for its turn.
pub struct QueuedCell {
    pub frame: Vec<u8>,
    pub full_output: PathBuf,
    pub every_byte: bool,
    pub events: mpsc::UnboundedSender<CellEvent>,
    pub commands: mpsc::UnboundedReceiver<CellCommand>,
}

/// From the supervisor to the cell's caller.
pub enum CellEvent {
    /// The transcript has an update. This is not sent again until the update has been taken.
    OutputUpdate,
    Call(u64, Call),
    DropCalls,
    Ended(Executed, OutputUpdate),
}

/// From the cell's caller to the supervisor.
pub enum CellCommand {
    Interrupt,
    Answer(u64, Result<Value, String>),
}

pub enum Call {
    Host { tool: String, args: Vec<Value>, kwargs: Map<String, Value> },
    Input { prompt: String, password: bool },
}

pub struct RunningCell {
    events: mpsc::UnboundedSender<CellEvent>,
    /// `None` once the caller has gone.
    commands: Option<mpsc::UnboundedReceiver<CellCommand>>,
    since: Instant,
    started: bool,
    has_pending_interrupt: bool,
    signalled: Option<Instant>,
    open_calls: HashSet<u64>,
}

const MIN_INTERRUPT_INTERVAL: Duration = Duration::from_millis(250);
const NO_CALLER: &str = "Nobody is waiting for this cell any more.";

impl RunningCell {
    pub fn begin(queued: QueuedCell, outbox: &mut Outbox, transcript: &mut Transcript) -> Self {
        outbox.send(queued.frame);
        transcript.begin_cell(queued.full_output, queued.every_byte);
        Self {
            events: queued.events,
            commands: Some(queued.commands),
            since: Instant::now(),
            started: false,
            has_pending_interrupt: false,
            signalled: None,
            open_calls: HashSet::new(),
        }
    }

    /// The caller's next command. A caller that goes away counts as an interrupt.
    pub async fn next_command(&mut self) -> CellCommand {
        let Some(commands) = &mut self.commands else { return std::future::pending().await };
        commands.recv().await.unwrap_or_else(|| {
            self.commands = None;
            CellCommand::Interrupt
        })
    }

    pub fn handle_command(&mut self, command: CellCommand, process: &Process, outbox: &mut Outbox) {
        match command {
            CellCommand::Interrupt if !self.started => self.has_pending_interrupt = true,
            // A stream of signals would leave the worker no time to act on the first.
            CellCommand::Interrupt if self.signalled.is_some_and(|at| at.elapsed() < MIN_INTERRUPT_INTERVAL) => {}
            CellCommand::Interrupt => {
                self.signalled = Some(Instant::now());
                process.interrupt();
                // The signal interrupts only the worker's main thread. Other threads would wait for their answers for
                // ever.
                self.refuse_open_calls("The cell was interrupted.", outbox);
                self.notify(CellEvent::DropCalls);
            }
            CellCommand::Answer(id, answer) => {
                if self.open_calls.remove(&id) {
                    outbox.answer(id, answer);
                }
            }
        }
    }

    pub fn start(&mut self, process: &Process) {
        self.started = true;
        if std::mem::take(&mut self.has_pending_interrupt) {
            self.signalled = Some(Instant::now());
            process.interrupt();
        }
    }

    pub fn call(&mut self, id: u64, call: Call, outbox: &mut Outbox) {
        match self.events.send(CellEvent::Call(id, call)) {
            Ok(()) => drop(self.open_calls.insert(id)),
            Err(_) => outbox.answer(id, Err(NO_CALLER.into())),
        }
    }

    pub fn notify(&self, event: CellEvent) {
        let _ = self.events.send(event);
    }

    pub fn finish(mut self, mut done: Done, outbox: &mut Outbox, transcript: &mut Transcript) {
        self.refuse_open_calls("The cell ended before this call did.", outbox);
        let end = match done.status {
            Status::Ok => End::Ok,
            Status::Error => End::Error(done.error.take().unwrap_or_else(|| "Error".into())),
            Status::Interrupted => End::Interrupted,
        };
        self.end(end, done, transcript);
    }

    /// Ends a cell whose kernel is gone.
    pub fn end_without_kernel(self, end: End, transcript: &mut Transcript) {
        self.end(end, Done::default(), transcript);
    }

    fn end(self, end: End, done: Done, transcript: &mut Transcript) {
        let wall_ms = self.since.elapsed().as_secs_f64() * 1000.0;
        let usage =
            Usage { wall_ms, cpu_ms: done.cpu_ms, peak_memory_bytes: done.peak_memory_bytes.map(|bytes| bytes as u64) };
        let update = transcript.take_update();
        let (outputs, has_full_output) = transcript.end_cell();
        let executed = Executed { end, outputs, has_full_output, usage, missing_package: done.missing_package };
        self.notify(CellEvent::Ended(executed, update));
    }

    fn refuse_open_calls(&mut self, why: &str, outbox: &mut Outbox) {
        for id in self.open_calls.drain() {
            outbox.answer(id, Err(why.into()));
        }
    }
}
