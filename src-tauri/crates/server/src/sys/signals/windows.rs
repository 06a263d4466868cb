//! The console events that ask a program to quit.

use tokio::signal::windows::{ctrl_c, ctrl_close};

use super::QuitSignal;

pub async fn asked_to_quit() -> std::io::Result<QuitSignal> {
    let mut interrupt = ctrl_c()?;
    let mut close = ctrl_close()?;
    tokio::select! {
        _ = interrupt.recv() => Ok(QuitSignal::Interrupt),
        _ = close.recv() => Ok(QuitSignal::Terminate),
    }
}
