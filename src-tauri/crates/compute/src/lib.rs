//! Runs jobs on Slurm or in a plain shell, on this computer or over `ssh`.
//!
//! A job is a folder on the machine that runs it. The scripts in that folder record all that happens, so any process
//! can follow the job later.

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

/// Quotes any text as one word of `sh`.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A random string that no output holds by chance.
fn new_marker() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
