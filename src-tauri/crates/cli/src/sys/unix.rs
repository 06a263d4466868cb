//! The signals that ask a program to quit.

use tokio::signal::unix::{SignalKind, signal};

use super::QuitSignal;

/// Ctrl-C, or what `timeout` and batch schedulers send. `SIGHUP` is left alone, so that `nohup` works.
pub async fn asked_to_quit() -> std::io::Result<QuitSignal> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(QuitSignal::Interrupt),
        _ = terminate.recv() => Ok(QuitSignal::Terminate),
    }
}
