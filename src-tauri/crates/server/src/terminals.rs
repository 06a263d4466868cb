//! Keeps each terminal to the connection that opened it, and closes it when that connection ends.

use std::collections::HashSet;

use assay_protocol::{OpenedTerminal, Result};
use parking_lot::Mutex;
use serde_json::{Value, json, value::RawValue};

use crate::host::Host;

/// The terminals of one connection.
#[derive(Default)]
pub struct OwnTerminals(Mutex<State>);

#[derive(Default)]
struct State {
    ids: HashSet<String>,
    has_connection_ended: bool,
}

impl OwnTerminals {
    /// Refuses a call on a terminal that is not this connection's. Malformed parameters are left for the command.
    pub fn admit(&self, method: &str, params: &Value) -> Result<()> {
        let Some(id) = params.get("terminal_id").and_then(Value::as_str) else { return Ok(()) };
        let ids = &mut self.0.lock().ids;
        let is_own = if method == "close_terminal" { ids.remove(id) } else { ids.contains(id) };
        if is_own { Ok(()) } else { Err(assay_session::unknown_terminal()) }
    }

    /// Takes the reply to `open_terminal`, which can come after the connection's end.
    pub fn adopt(&self, host: &Host, reply: &RawValue) {
        let Ok(OpenedTerminal { terminal_id, .. }) = serde_json::from_str(reply.get()) else { return };
        let mut state = self.0.lock();
        if state.has_connection_ended {
            close(host, &terminal_id);
        } else {
            state.ids.insert(terminal_id);
        }
    }

    pub fn close_all(&self, host: &Host) {
        let mut state = self.0.lock();
        state.has_connection_ended = true;
        for id in state.ids.drain() {
            close(host, &id);
        }
    }
}

fn close(host: &Host, id: &str) {
    let _runtime = host.runtime.enter();
    host.calls.spawn(host.app.submit("close_terminal".to_owned(), json!({ "terminal_id": id })));
}
