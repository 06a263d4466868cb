//! What the tracker needs from a session in order to store versions.

use assay_protocol::{Artifact, Error, Result, SessionId};
use assay_store::Store;

/// Where a session's versions are stored, and what the session knows about its paths.
pub struct RecordingContext<'a> {
    pub store: &'a Store,
    pub session_id: &'a SessionId,
    /// Called with each new version.
    pub created: &'a dyn Fn(Artifact),
    /// Whether the link at this path is one that the user added.
    pub is_linked: &'a dyn Fn(&str) -> bool,
    /// Whether the session is closing, in which case files that were merely found are not copied.
    pub is_closing: &'a dyn Fn() -> bool,
    /// Whether this path is a place for keys, or Assay's own data. Such a file has no versions.
    pub is_hidden: &'a dyn Fn(&str) -> bool,
}

impl RecordingContext<'_> {
    pub(crate) fn check_open(&self) -> Result<()> {
        if (self.is_closing)() { Err(Error::unavailable("This session is closing.")) } else { Ok(()) }
    }
}
