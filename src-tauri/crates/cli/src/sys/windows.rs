//! The console events that ask a program to quit.

use tokio::signal::windows::{ctrl_c, ctrl_close};

pub async fn asked_to_quit() -> std::io::Result<()> {
    let (mut interrupt, mut close) = (ctrl_c()?, ctrl_close()?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = close.recv() => Ok(()),
    }
}
