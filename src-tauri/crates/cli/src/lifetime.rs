//! Ends a command that may be running a backend for other clients too.

use assay_server::Backend;

use crate::{
    sys::{self, QuitSignal},
    terminal,
};

/// Leaves the backend. One that runs in this process goes on until its last client has left, or until `SIGTERM` or a
/// further Ctrl-C. `signal` is what ended the command's own work, if a signal did.
pub async fn close(backend: &Backend, signal: Option<QuitSignal>) {
    if backend.leave() && signal != Some(QuitSignal::Terminate) {
        terminal::err("Other clients use this backend, so it runs until they leave. Ctrl-C ends it for all of them.\n");
        tokio::select! {
            () = backend.close() => {}
            Ok(_) = sys::asked_to_quit() => {}
        }
    }
    backend.shut_down().await;
}
