//! `assay serve`: the API on stdin and stdout.

use std::time::Duration;

use assay_protocol::{Error, Result};
use assay_server::{AttachOptions, Backend, QuitSignal, Stdio, asked_to_quit};

use crate::{lifetime, terminal};

const READER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Options {
    /// Be a client of the backend that runs on this data folder, if one does
    #[arg(long)]
    attach: bool,
    /// The backend to prefer, by the backend_id that backend_status gave
    #[arg(long, value_name = "ID", requires = "attach")]
    backend: Option<String>,
    /// Start with that backend's events after this seq
    #[arg(long, value_name = "SEQ", requires = "backend")]
    after: Option<u64>,
}

pub async fn serve(options: Options) -> Result<bool> {
    let backend = if options.attach {
        Backend::attach_or_start(AttachOptions { backend_id: options.backend.clone(), ..Default::default() }).await?
    } else {
        Backend::start()?
    };
    if let Some(app) = backend.app() {
        terminal::warn_of_damage(app);
    }
    // Another backend's numbers mean nothing here. No backend has reached this one, so the client gets `events_missed`.
    let is_same_backend = options.backend.as_deref() == Some(backend.id());
    let after = options.after.map(|seq| if is_same_backend { seq } else { u64::MAX });
    let stdio = Stdio::serve(&backend, after).await?;

    let signal = tokio::select! {
        () = stdio.input_ended() => None,
        Ok(signal) = asked_to_quit() => Some(signal),
        () = stdio.output_ended(), if backend.app().is_none() => {
            return Err(Error::unavailable("The backend that this client was attached to has ended, or stdout was closed."));
        }
    };
    if backend.leave() && signal != Some(QuitSignal::Terminate) {
        // The backend goes on for its other clients, and this one ends now.
        tokio::join!(finish(&stdio, signal), lifetime::close(&backend, signal));
    } else {
        // A shutdown ends the open calls, and their replies are still written.
        lifetime::close(&backend, signal).await;
        finish(&stdio, signal).await;
    }
    Ok(true)
}

/// Writes the last replies. After a signal, a reader that has stalled is not waited for.
async fn finish(stdio: &Stdio, signal: Option<QuitSignal>) {
    let give_up = async {
        if signal.is_none() && asked_to_quit().await.is_err() {
            return std::future::pending().await;
        }
        tokio::time::sleep(READER_PATIENCE).await;
    };
    tokio::select! {
        () = stdio.finish() => {}
        () = give_up => {}
    }
}
