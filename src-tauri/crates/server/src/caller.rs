//! Runs one client's requests on a backend in this process.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use assay_protocol::{Error, Result};
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};
use tokio_util::task::TaskTracker;

use crate::{
    broadcast::Sink,
    host::{Host, REPLY_GRACE},
    relative_paths,
    rpc::{self, Request},
    terminals::OwnTerminals,
};

/// The one method that the connection answers itself, since the application knows nothing of clients.
pub const BACKEND_STATUS: &str = "backend_status";

static NEXT_CONNECTION: AtomicU64 = AtomicU64::new(0);

/// Dropping it ends the connection, after a short wait for the open calls. The work that they started goes on.
pub struct Caller {
    host: Arc<Host>,
    /// Tells this connection from the others of the process.
    connection: u64,
    pid: u32,
    /// The client's working folder, if it is another process.
    folder: Option<PathBuf>,
    sink: Arc<dyn Sink>,
    open_calls: TaskTracker,
    terminals: Arc<OwnTerminals>,
}

impl Caller {
    /// Events share the sink with replies, which keeps a call's events ahead of its reply.
    pub fn new(host: &Arc<Host>, pid: u32, folder: Option<PathBuf>, sink: Arc<dyn Sink>, after: Option<u64>) -> Self {
        host.events.subscribe(sink.clone(), after);
        let connection = NEXT_CONNECTION.fetch_add(1, Ordering::Relaxed);
        Self {
            host: host.clone(),
            connection,
            pid,
            folder,
            sink,
            open_calls: TaskTracker::new(),
            terminals: Arc::default(),
        }
    }

    /// Gives the call its place before it returns, so that cells join their queue in the order of the requests.
    pub fn call(&self, text: &[u8]) {
        let Request { id, method, mut params } = match rpc::parse(text) {
            Ok(request) => request,
            Err(reply) => return self.sink.reply(reply),
        };
        if method == BACKEND_STATUS {
            let status = to_raw_value(&self.host.status(self.pid));
            return reply(&*self.sink, id, &method, status.map_err(|error| Error::unavailable(error.to_string())));
        }
        if self.pid != self.host.pid
            && let Err(error) = relative_paths::resolve(&method, &mut params, self.folder.as_deref())
        {
            return reply(&*self.sink, id, &method, Err(error));
        }
        if let Err(error) = self.terminals.admit(&method, &params) {
            return reply(&*self.sink, id, &method, Err(error));
        }
        let terminals = (method == "open_terminal").then(|| self.terminals.clone());
        let watch = if method == "watch_files" { self.host.watches.merge(self.connection, &mut params) } else { None };

        let _runtime = self.host.runtime.enter();
        let outcome = self.host.app.submit(method.clone(), params);
        let host = self.host.clone();
        let sink = self.sink.clone();
        let answer = async move {
            let outcome = outcome.await;
            if let (Some(watch), Err(_)) = (&watch, &outcome) {
                host.watches.remove(watch);
            }
            if let (Some(terminals), Ok(opened)) = (&terminals, &outcome) {
                terminals.adopt(&host, opened);
            }
            reply(&*sink, id, &method, outcome);
        };
        self.host.calls.spawn(self.open_calls.track_future(answer));
    }
}

/// A notification has no `id`, and gets no reply.
fn reply(sink: &dyn Sink, id: Option<Value>, method: &str, outcome: Result<Box<RawValue>>) {
    if let Some(id) = id {
        sink.reply(rpc::reply(&id, method, outcome));
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.host.watches.remove_connection(self.connection);
        self.terminals.close_all(&self.host);
        let open_calls = self.open_calls.clone();
        let sink = self.sink.clone();
        open_calls.close();
        self.host.runtime.spawn(async move {
            let _ = tokio::time::timeout(REPLY_GRACE, open_calls.wait()).await;
            sink.close();
        });
    }
}
