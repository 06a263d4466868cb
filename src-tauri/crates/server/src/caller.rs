//! Runs one client's requests on a backend in this process.

use std::{path::PathBuf, sync::Arc};

use assay_protocol::Error;
use serde_json::value::to_raw_value;
use tokio_util::task::TaskTracker;

use crate::{
    broadcast::Sink,
    host::{Host, REPLY_GRACE},
    rpc::{self, Request},
};

/// The one method that the connection answers itself, since the application knows nothing of clients.
pub const BACKEND_STATUS: &str = "backend_status";

/// Dropping it ends the connection, after a short wait for the open calls. The work that they started goes on.
pub struct Caller {
    host: Arc<Host>,
    pid: u32,
    /// The client's working folder, if it is another process.
    #[allow(dead_code)]
    folder: Option<PathBuf>,
    sink: Arc<dyn Sink>,
    open_calls: TaskTracker,
}

impl Caller {
    /// Events share the sink with replies, which keeps a call's events ahead of its reply.
    pub fn new(host: &Arc<Host>, pid: u32, folder: Option<PathBuf>, sink: Arc<dyn Sink>, after: Option<u64>) -> Self {
        host.events.subscribe(sink.clone(), after);
        Self { host: host.clone(), pid, folder, sink, open_calls: TaskTracker::new() }
    }

    /// Starts the call before it returns, so that cells join their queue in the order of the requests.
    pub fn call(&self, text: &[u8]) {
        let Request { id, method, params } = match rpc::parse(text) {
            Ok(request) => request,
            Err(reply) => return self.sink.reply(reply),
        };
        if method == BACKEND_STATUS {
            let status = to_raw_value(&self.host.status(self.pid)).map_err(|it| Error::unavailable(it.to_string()));
            if let Some(id) = id {
                self.sink.reply(rpc::reply(&id, &method, status));
            }
            return;
        }
        let _runtime = self.host.runtime.enter();
        let outcome = self.host.app.submit(method.clone(), params);
        let sink = self.sink.clone();
        let answer = async move {
            let outcome = outcome.await;
            if let Some(id) = id {
                sink.reply(rpc::reply(&id, &method, outcome));
            }
        };
        self.host.calls.spawn(self.open_calls.track_future(answer));
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let open_calls = self.open_calls.clone();
        let sink = self.sink.clone();
        open_calls.close();
        self.host.runtime.spawn(async move {
            let _ = tokio::time::timeout(REPLY_GRACE, open_calls.wait()).await;
            sink.close();
        });
    }
}
