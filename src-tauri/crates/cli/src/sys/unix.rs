//! The signals that ask a program to quit.

use tokio::signal::unix::{SignalKind, signal};

/// Ctrl-C, or what `timeout` and batch schedulers send. `SIGHUP` is left alone, so that `nohup` works.
pub async fn asked_to_quit() -> std::io::Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}
