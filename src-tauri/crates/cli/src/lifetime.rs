//! Ends a command cleanly: its own application, or a backend that it may be running for other clients too.

use assay_protocol::Result;
use assay_server::{Backend, QuitSignal, asked_to_quit};
use assay_session::App;

use crate::terminal;

/// Leaves the backend. One that runs in this process goes on until its last client has left, or until `SIGTERM` or a
/// further Ctrl-C. `signal` is what ended the command's own work, if a signal did.
pub async fn close(backend: &Backend, signal: Option<QuitSignal>) {
    if backend.leave() && signal != Some(QuitSignal::Terminate) {
        terminal::err("Other clients use this backend, so it runs until they leave. Ctrl-C ends it for all of them.\n");
        let asked_to_end = async { while matches!(asked_to_quit().await, Ok(QuitSignal::HangUp)) {} };
        tokio::select! {
            () = backend.close() => {}
            () = asked_to_end => {}
        }
    }
    backend.shut_down().await;
}

/// Runs `work`, and then shuts the application down. A signal or a closed stdout shuts it down early, which ends the work.
pub async fn run_then_shut_down<T>(app: &App, work: impl Future<Output = Result<T>>) -> Result<T> {
    let shut_down_if_asked = async {
        terminal::asked_to_stop().await;
        app.shutdown().await;
        std::future::pending().await
    };
    let result = tokio::select! {
        biased;
        never = shut_down_if_asked => never,
        result = work => result,
    };
    app.shutdown().await;
    result
}
