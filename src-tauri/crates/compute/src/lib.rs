//! Places to run jobs: Slurm or a plain shell, here or over `ssh`.
//!
//! A job is a folder at its place. The scripts in it record all that happens, so any process can pick it up later.

mod archive;
mod askpass;
mod connection;
mod control;
mod directives;
mod progress;
mod request;
mod shell;
mod sys;
mod transfer;

pub use archive::{base_name, pack};
pub use askpass::{Prompter, run_askpass_if_asked};
pub use connection::Connection;
pub use control::{JobFolderStatus, SlurmEntry};
pub use directives::Directives;
pub use progress::{JobOutcome, JobProgress, QueueAnswer, assess_job};
pub use request::{JobRequest, check_resources};
pub use transfer::{JobOutput, OutputOrigin};

/// One word of `sh`, whatever the text.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Text that no output holds by chance.
fn mark() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
