//! Serialises each event once, hands it to every client, and keeps the latest for clients that catch up.

use std::{collections::VecDeque, sync::Arc};

use assay_protocol::{Event, EventKind, Scope, limits::MIB};
use parking_lot::Mutex;

use crate::rpc;

/// How much of the latest events is kept for catching up.
const HISTORY_BYTES: usize = 4 * MIB;

/// Where one client's events and replies go, in the order that they are given. No method may wait for the client.
pub trait Sink: Send + Sync {
    fn event(&self, seq: u64, message: &Arc<str>);
    fn reply(&self, message: String);
    /// Nothing more is taken. What was taken is still delivered.
    fn close(&self);
    fn is_closed(&self) -> bool;
}

#[derive(Default)]
pub struct Broadcast(Mutex<State>);

#[derive(Default)]
struct State {
    sinks: Vec<Arc<dyn Sink>>,
    /// Consecutive events with their `seq`, the oldest first.
    history: VecDeque<(u64, Arc<str>)>,
    history_bytes: usize,
    last_seq: u64,
    is_closed: bool,
}

impl Broadcast {
    /// The application calls this for one event at a time, in the order of their `seq`.
    pub fn publish(&self, event: &Event) {
        let message = serialise(event);
        let mut state = self.0.lock();
        state.sinks.retain(|sink| !sink.is_closed());
        for sink in &state.sinks {
            sink.event(event.seq, &message);
        }
        state.last_seq = event.seq;
        state.history_bytes += message.len();
        state.history.push_back((event.seq, message));
        while state.history_bytes > HISTORY_BYTES
            && let Some((_, oldest)) = state.history.pop_front()
        {
            state.history_bytes -= oldest.len();
        }
    }

    /// The sink gets the events that follow `after`, or all from now on.
    pub fn subscribe(&self, sink: Arc<dyn Sink>, after: Option<u64>) {
        let mut state = self.0.lock();
        if let Some(after) = after {
            let last_forgotten = state.last_seq - state.history.len() as u64;
            if (last_forgotten..=state.last_seq).contains(&after) {
                for (seq, message) in state.history.iter().filter(|(seq, _)| *seq > after) {
                    sink.event(*seq, message);
                }
            } else {
                sink.event(state.last_seq, &events_missed(state.last_seq));
            }
        }
        if state.is_closed {
            sink.close();
        } else {
            state.sinks.push(sink);
        }
    }

    /// Ends every connection.
    pub fn close(&self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        for sink in state.sinks.drain(..) {
            sink.close();
        }
    }
}

/// The message that stands in for the events up to `seq`.
pub fn events_missed(seq: u64) -> Arc<str> {
    serialise(&Event { seq, scope: Scope::default(), kind: EventKind::EventsMissed })
}

/// Takes an event as JSON. `events_missed` has no field after its type, so it can be told without parsing.
pub fn is_events_missed(event: &str) -> bool {
    event.ends_with(r#""type":"events_missed"}"#)
}

fn serialise(event: &Event) -> Arc<str> {
    match rpc::event(event) {
        Ok(message) => message.into(),
        Err(error) => {
            tracing::error!(%error, seq = event.seq, "could not write an event as JSON");
            events_missed(event.seq)
        }
    }
}
