//! One client's connection to a backend: JSON-RPC text in and out, wherever the backend runs.

use std::{path::PathBuf, sync::Arc};

use futures_util::FutureExt;

use crate::{
    caller::Caller,
    host::Host,
    outbox::Outbox,
    socket::{RemoteMessages, RemoteRequests},
};

/// The two halves can be moved to different tasks. A client's end never stops the work that it started.
pub struct Connection {
    pub requests: Requests,
    pub messages: Messages,
}

/// Dropping it ends the connection, after up to a second's wait for the replies to its open calls.
pub struct Requests(RequestRoute);

enum RequestRoute {
    InProcess(Caller),
    Socket(RemoteRequests),
}

/// Events and replies, in order. A call's events come before its reply.
pub struct Messages(MessageRoute);

enum MessageRoute {
    InProcess(Arc<Outbox>),
    Socket(Box<RemoteMessages>),
}

impl Connection {
    pub(crate) fn in_process(host: &Arc<Host>, pid: u32, folder: Option<PathBuf>, after: Option<u64>) -> Self {
        let outbox = Arc::new(Outbox::default());
        let caller = Caller::new(host, pid, folder, outbox.clone(), after);
        Self {
            requests: Requests(RequestRoute::InProcess(caller)),
            messages: Messages(MessageRoute::InProcess(outbox)),
        }
    }

    pub(crate) fn over_socket(requests: RemoteRequests, messages: RemoteMessages) -> Self {
        Self {
            requests: Requests(RequestRoute::Socket(requests)),
            messages: Messages(MessageRoute::Socket(Box::new(messages))),
        }
    }
}

impl Requests {
    /// Takes one request, from any thread, and does not wait for it. Malformed text gets an error as its reply.
    pub fn send(&self, text: impl AsRef<[u8]>) {
        match &self.0 {
            RequestRoute::InProcess(caller) => caller.call(text.as_ref()),
            RequestRoute::Socket(remote) => remote.send(text.as_ref()),
        }
    }
}

impl Messages {
    /// The next message, which holds no line break. It is safe to cancel, as in `select!`.
    ///
    /// `None` means that the connection has ended. If the backend died, each open call has had an error by then.
    pub async fn next(&mut self) -> Option<Arc<str>> {
        match &mut self.0 {
            MessageRoute::InProcess(outbox) => outbox.next().await,
            MessageRoute::Socket(remote) => remote.next().await,
        }
    }

    /// A message that has already arrived. A transport flushes when there is none, so that a burst is one write.
    pub fn next_if_ready(&mut self) -> Option<Arc<str>> {
        self.next().now_or_never().flatten()
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        if let MessageRoute::InProcess(outbox) = &self.0 {
            outbox.discard();
        }
    }
}
