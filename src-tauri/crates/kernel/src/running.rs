//! The supervisor's side of a running cell, and the messages between the two sides.

use std::{collections::HashSet, path::PathBuf, time::Instant};

use assay_protocol::Usage;
use assay_sandbox::Process;
use serde_json::{Map, Value};
use tokio::sync::mpsc;

use crate::{
    End, Executed,
    transcript::{News, Transcript},
    wire::{Done, Outbox, Status},
};

/// A cell that waits for its turn.
pub struct Job {
    pub frame: Vec<u8>,
    pub full_output: PathBuf,
    pub every_byte: bool,
    pub notices: mpsc::UnboundedSender<Notice>,
    pub orders: mpsc::UnboundedReceiver<Order>,
}

/// To the caller.
pub enum Notice {
    /// The transcript has news. Not sent again until that has been taken.
    News,
    Call(u64, Call),
    DropCalls,
    Ended(Executed, News),
}

/// From the caller.
pub enum Order {
    Interrupt,
    Answer(u64, Result<Value, String>),
}

pub enum Call {
    Host { tool: String, args: Vec<Value>, kwargs: Map<String, Value> },
    Input { prompt: String, password: bool },
}

pub struct Running {
    notices: mpsc::UnboundedSender<Notice>,
    /// `None` once the caller has gone.
    orders: Option<mpsc::UnboundedReceiver<Order>>,
    since: Instant,
    started: bool,
    interrupt_waits: bool,
    signalled: Option<Instant>,
    open_calls: HashSet<u64>,
}

const NOBODY_LISTENS: &str = "Nobody is waiting for this cell any more.";

impl Running {
    pub fn begin(job: Job, outbox: &mut Outbox, transcript: &mut Transcript) -> Self {
        outbox.send(job.frame);
        transcript.begin_cell(job.full_output, job.every_byte);
        Self {
            notices: job.notices,
            orders: Some(job.orders),
            since: Instant::now(),
            started: false,
            interrupt_waits: false,
            signalled: None,
            open_calls: HashSet::new(),
        }
    }

    /// A caller that goes away interrupts its cell.
    pub async fn next_order(&mut self) -> Order {
        let Some(orders) = &mut self.orders else { return std::future::pending().await };
        orders.recv().await.unwrap_or_else(|| {
            self.orders = None;
            Order::Interrupt
        })
    }

    pub fn obey(&mut self, order: Order, process: &Process, outbox: &mut Outbox) {
        match order {
            Order::Interrupt if !self.started => self.interrupt_waits = true,
            // A stream of signals would leave the worker no time to act on the first.
            Order::Interrupt if self.signalled.is_some_and(|at| at.elapsed().as_millis() < 250) => {}
            Order::Interrupt => {
                self.signalled = Some(Instant::now());
                process.interrupt();
                // Only the main thread feels the signal; the others would wait for their answers for ever.
                self.refuse_open_calls("The cell was interrupted.", outbox);
                self.notify(Notice::DropCalls);
            }
            Order::Answer(id, answer) => {
                if self.open_calls.remove(&id) {
                    outbox.answer(id, answer);
                }
            }
        }
    }

    pub fn start(&mut self, process: &Process) {
        self.started = true;
        if std::mem::take(&mut self.interrupt_waits) {
            self.signalled = Some(Instant::now());
            process.interrupt();
        }
    }

    pub fn call(&mut self, id: u64, call: Call, outbox: &mut Outbox) {
        match self.notices.send(Notice::Call(id, call)) {
            Ok(()) => drop(self.open_calls.insert(id)),
            Err(_) => outbox.answer(id, Err(NOBODY_LISTENS.into())),
        }
    }

    pub fn notify(&self, notice: Notice) {
        let _ = self.notices.send(notice);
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

    /// For a cell whose kernel is gone.
    pub fn cut_short(self, end: End, transcript: &mut Transcript) {
        self.end(end, Done::default(), transcript);
    }

    fn end(self, end: End, done: Done, transcript: &mut Transcript) {
        let wall_ms = self.since.elapsed().as_secs_f64() * 1000.0;
        let usage =
            Usage { wall_ms, cpu_ms: done.cpu_ms, peak_memory_bytes: done.peak_memory_bytes.map(|bytes| bytes as u64) };
        let news = transcript.take_news();
        let (outputs, has_full_output) = transcript.end_cell();
        let executed = Executed { end, outputs, has_full_output, usage, missing_package: done.missing_package };
        self.notify(Notice::Ended(executed, news));
    }

    fn refuse_open_calls(&mut self, why: &str, outbox: &mut Outbox) {
        for id in self.open_calls.drain() {
            outbox.answer(id, Err(why.into()));
        }
    }
}
