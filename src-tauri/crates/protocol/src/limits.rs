//! The sizes beyond which a call is refused with `limit`.

use crate::{Error, Result};

pub const MIB: usize = 1 << 20;

/// The size of a cell's code, or of a message's text.
pub const TEXT_BYTES: usize = 8 * MIB;
/// The size of one line of JSON-RPC. It fits the largest text even if every character is escaped.
pub const REQUEST_BYTES: usize = 64 * MIB;
/// The number of list items and object fields in a request, or in a cell's call of a tool.
pub const JSON_VALUES: usize = 250_000;
/// How deeply JSON in an output can be nested.
pub const JSON_DEPTH: usize = 128;
/// The number of media types in one output, and of keys in its metadata.
pub const BUNDLE_FIELDS: usize = 1000;
/// The length of the name of a session, a project or a saved model.
pub const NAME_CHARS: usize = 500;
pub const PAGE_ITEMS: u32 = 1000;
/// A page of cells ends early once their code and outputs are this large.
pub const PAGE_BYTES: usize = 32 * MIB;
pub const DEFAULT_PAGE_ITEMS: u32 = 100;

/// Refuses a text that is too large. `what` is a noun for the error, such as "cell" or "message".
pub fn check_text(what: &str, text: &str) -> Result<()> {
    if text.len() <= TEXT_BYTES {
        return Ok(());
    }
    Err(Error::limit(format!(
        "This {what} is {:.1} MiB, and the limit is {} MiB. Put the data in a file and add that to the workspace.",
        text.len() as f64 / MIB as f64,
        TEXT_BYTES / MIB
    )))
}

/// Refuses a name that is empty or too long. `what` is a noun for the error, such as "session name".
pub fn check_name(what: &str, name: &str) -> Result<()> {
    if name.trim().is_empty() {
        return Err(Error::invalid(format!("A {what} cannot be empty.")));
    }
    if name.chars().nth(NAME_CHARS).is_some() {
        return Err(Error::limit(format!("A {what} can have at most {NAME_CHARS} characters. Shorten it.")));
    }
    Ok(())
}
