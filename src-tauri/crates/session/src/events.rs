//! Numbers events and hands them to the transport.

use assay_protocol::{Event, EventKind, Scope};
use parking_lot::Mutex;

pub struct Events {
    /// Held while the sink runs, so that events leave in the order of their numbers.
    last_seq: Mutex<u64>,
    sink: Box<dyn Fn(Event) + Send + Sync>,
}

impl Events {
    pub fn new(sink: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { last_seq: Mutex::new(0), sink: Box::new(sink) }
    }

    pub fn emit(&self, scope: &Scope, kind: EventKind) {
        let mut seq = self.last_seq.lock();
        *seq += 1;
        (self.sink)(Event { seq: *seq, scope: scope.clone(), kind });
    }
}
