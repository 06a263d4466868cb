//! Prints to the terminal, and notices when the user wants the command to stop.

use std::io::Write;

use assay_protocol::{Bundle, Output};
use assay_session::App;
use tokio::sync::Notify;

static STDOUT_CLOSED: Notify = Notify::const_new();

/// Unlike `print!`, these do not panic when the reader has gone, as after `| head`.
pub fn out(text: &str) {
    let mut stdout = std::io::stdout().lock();
    if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
        STDOUT_CLOSED.notify_one();
    }
}

pub fn err(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn warn_of_damage(app: &App) {
    if let Some(notice) = app.damage_notice() {
        err(&format!("{notice}\n"));
    }
}

/// Completes on a signal to quit, or when nobody reads stdout any more.
pub async fn asked_to_stop() {
    tokio::select! {
        Ok(_) = assay_server::asked_to_quit() => {}
        () = STDOUT_CLOSED.notified() => {}
    }
}

/// Replaces control characters, so that text from a model or a file cannot redraw a question or a verdict.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c }).collect()
}

pub fn output_text(output: &Output) -> String {
    output.text(bundle_text)
}

fn bundle_text(data: &Bundle) -> String {
    let plain = data.get("text/plain").and_then(|text| text.as_str());
    plain.map_or_else(|| format!("[{}]", data.keys().cloned().collect::<Vec<_>>().join(", ")), str::to_owned)
}
