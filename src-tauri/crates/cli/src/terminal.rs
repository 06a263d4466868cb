//! What the commands for people share: printing, and quitting cleanly on Ctrl-C.

use std::io::Write;

use assay_protocol::{Bundle, Output, Result};
use assay_session::App;
use tokio::sync::Notify;

static READER_GONE: Notify = Notify::const_new();

/// Unlike `print!`, these do not panic when the reader has gone, as after `| head`.
pub fn out(text: &str) {
    let mut stdout = std::io::stdout().lock();
    if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
        READER_GONE.notify_one();
    }
}

pub fn err(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn tell_of_damage(app: &App) {
    if let Some(notice) = app.damage_notice() {
        err(&format!("{notice}\n"));
    }
}

/// The whole life of a command that works in sessions.
pub async fn until_done<T>(app: &App, work: impl Future<Output = Result<T>>) -> Result<T> {
    tell_of_damage(app);
    until_shut_down(app, work).await
}

/// Runs `work`, and then shuts the app down. A signal or a closed stdout shuts it down early, which ends the work.
pub async fn until_shut_down<T>(app: &App, work: impl Future<Output = Result<T>>) -> Result<T> {
    let interrupted = async {
        tokio::select! {
            Ok(_) = crate::sys::asked_to_quit() => {}
            () = READER_GONE.notified() => {}
        }
        app.shutdown().await;
        std::future::pending().await
    };
    let result = tokio::select! {
        biased;
        never = interrupted => never,
        result = work => result,
    };
    app.shutdown().await;
    result
}

pub fn output_text(output: &Output) -> String {
    output.text(bundle_text)
}

fn bundle_text(data: &Bundle) -> String {
    let plain = data.get("text/plain").and_then(|text| text.as_str());
    plain.map_or_else(|| format!("[{}]", data.keys().cloned().collect::<Vec<_>>().join(", ")), str::to_owned)
}
