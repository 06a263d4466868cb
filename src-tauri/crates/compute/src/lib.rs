//! Places to run jobs: Slurm or a plain shell, here or over `ssh`.
//!
//! A job is a folder at its place. The scripts in it record all that happens, so any process can pick it up later.

mod askpass;
mod control;
mod directives;
mod link;
mod parcel;
mod request;
mod shell;
mod sys;
mod transfer;
mod verdict;

pub use askpass::{Prompter, run_askpass_if_asked};
pub use control::{Listed, Sighting};
pub use directives::Directives;
pub use link::Link;
pub use parcel::{last_name, pack};
pub use request::{Request, check_resources};
pub use transfer::{Origin, Output};
pub use verdict::{Ending, Queue, Verdict, judge};

/// One word of `sh`, whatever the text.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Text that no output holds by chance.
fn mark() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
