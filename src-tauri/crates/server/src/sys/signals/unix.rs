//! The signals that ask a program to quit.

use std::{future::pending, io, mem::MaybeUninit, ptr};

use tokio::signal::unix::{SignalKind, signal};

use super::QuitSignal;

/// Waits for Ctrl-C, for what `timeout` and batch schedulers send, or for the terminal to close.
pub async fn asked_to_quit() -> io::Result<QuitSignal> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(QuitSignal::Interrupt),
        _ = terminate.recv() => Ok(QuitSignal::Terminate),
        closed = terminal_closed() => closed.map(|()| QuitSignal::HangUp),
    }
}

/// Under `nohup`, which ignores `SIGHUP`, it never resolves.
async fn terminal_closed() -> io::Result<()> {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action, the call only fills `action`, which is also valid while it is all zeros.
    let action = unsafe {
        libc::sigaction(libc::SIGHUP, ptr::null(), action.as_mut_ptr());
        action.assume_init()
    };
    if action.sa_sigaction == libc::SIG_IGN {
        return pending().await;
    }
    signal(SignalKind::hangup())?.recv().await;
    Ok(())
}
