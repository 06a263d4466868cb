//! The caller's side of a running cell: its listener, its host calls and its interrupts.

use std::{path::Path, time::Instant};

use assay_protocol::{Output, Stream, Usage};
use async_trait::async_trait;
use futures_util::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::{Notify, mpsc};

use crate::{
    running::{Call, CellCommand, CellEvent},
    throttle::Throttle,
    transcript::{OutputUpdate, Transcript},
};

pub struct Execution<'a> {
    pub code: &'a str,
    pub revision: u64,
    /// Created, with its parents, only when stream text passes 1 MiB.
    pub full_output: &'a Path,
    /// Each `notify_one` interrupts this cell. One that came before the start keeps the code from running.
    pub interrupt: &'a Notify,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Executed {
    pub end: End,
    pub outputs: Vec<Output>,
    pub has_full_output: bool,
    pub usage: Usage,
    pub missing_package: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    Ok,
    /// Reads `Name: message`.
    Error(String),
    Interrupted,
    /// The kernel was stopped on purpose.
    Stopped,
    /// The kernel ended by itself, for this reason.
    Died(String),
}

/// Follows a cell as it runs. The first three methods must not block.
#[async_trait]
pub trait Listener: Send + Sync {
    /// If so, chunks are never thinned.
    fn wants_every_byte(&self) -> bool {
        false
    }
    /// Coalesced, and past 1 MiB thinned.
    fn chunk(&self, stream: Stream, text: &str);
    /// Anything but a stream.
    fn output(&self, output: &Output);
    /// Replaces all that was shown so far.
    fn redraw(&self, outputs: Vec<Output>);
    /// Calls run concurrently, and are dropped when the cell ends or is interrupted.
    async fn host(&self, tool: String, args: Vec<Value>, kwargs: Map<String, Value>) -> Result<Value, String>;
    async fn input(&self, prompt: String, password: bool) -> Result<String, String>;
    /// Asked after each call. The text is printed on the cell's stderr.
    fn take_warnings(&self) -> String {
        String::new()
    }
}

impl Executed {
    pub(crate) fn never_ran(end: End) -> Self {
        Self { end, outputs: Vec::new(), has_full_output: false, usage: Usage::default(), missing_package: None }
    }
}

/// Serves the cell until its end. `None` if the kernel ended before it took the cell.
pub(crate) async fn follow(
    mut events: mpsc::UnboundedReceiver<CellEvent>,
    commands: mpsc::UnboundedSender<CellCommand>,
    transcript: &Mutex<Transcript>,
    interrupt: &Notify,
    listener: &dyn Listener,
) -> Option<Executed> {
    let mut calls = FuturesUnordered::new();
    let mut throttle = Throttle::new(Instant::now());
    let mut due: Option<Instant> = None;
    let show = |throttle: &mut Throttle| {
        let update = transcript.lock().take_update();
        throttle.spend(Instant::now(), update.redrawn_bytes());
        tell(listener, update);
    };
    loop {
        tokio::select! {
            biased;
            () = interrupt.notified() => drop(commands.send(CellCommand::Interrupt)),
            () = async { tokio::time::sleep_until(due.unwrap_or_else(Instant::now).into()).await }, if due.is_some() => {
                due = None;
                show(&mut throttle);
            }
            Some((id, answer)) = calls.next() => {
                let warnings = listener.take_warnings();
                if !warnings.is_empty() {
                    transcript.lock().print(Stream::Stderr, &warnings);
                    show(&mut throttle);
                }
                drop(commands.send(CellCommand::Answer(id, answer)));
            }
            event = events.recv() => match event? {
                CellEvent::OutputUpdate => {
                    due = throttle.wait_until(Instant::now());
                    if due.is_none() {
                        show(&mut throttle);
                    }
                }
                CellEvent::Call(id, call) => {
                    // A question makes sense only after what was printed before it.
                    if matches!(call, Call::Input { .. }) && due.take().is_some() {
                        show(&mut throttle);
                    }
                    calls.push(async move { (id, answer(listener, call).await) });
                }
                CellEvent::DropCalls => calls.clear(),
                CellEvent::Ended(executed, update) => {
                    tell(listener, update);
                    return Some(executed);
                }
            },
        }
    }
}

async fn answer(listener: &dyn Listener, call: Call) -> Result<Value, String> {
    match call {
        Call::Host { tool, args, kwargs } => listener.host(tool, args, kwargs).await,
        Call::Input { prompt, password } => listener.input(prompt, password).await.map(Value::String),
    }
}

fn tell(listener: &dyn Listener, update: OutputUpdate) {
    match update {
        OutputUpdate::Redraw { outputs, .. } => listener.redraw(outputs),
        OutputUpdate::Added(outputs) => {
            for output in &outputs {
                match output {
                    Output::Stream { name, text } => listener.chunk(*name, text),
                    _ => listener.output(output),
                }
            }
        }
    }
}
