//! Kernels save their variables, end, and wake again.

use std::time::Duration;

use assay_protocol::{Error, Language, Result};

use crate::live::Claim;

/// A kernel's variables at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Checkpoint {
    /// There was no kernel, awake or asleep.
    Empty,
    /// A snapshot's id. It is kept until it is released.
    Saved(String),
    /// It was not made, for this reason.
    Missed(String),
}

/// Starts no kernel, and saves nothing again if no cell has run since the last snapshot. It waits its turn among the
/// cells, and gives up if the save would take longer than `patience`.
pub async fn checkpoint(_claim: &Claim, _language: Language, _patience: Option<Duration>) -> Result<Checkpoint> {
    Err(Error::unavailable("Not built."))
}

/// Ends the kernel, and leaves it asleep in this snapshot, or with none. The chain of attempts goes back with it.
pub async fn restore(_claim: &Claim, _language: Language, _snapshot_id: Option<&str>) -> Result<()> {
    Err(Error::unavailable("Not built."))
}

/// Gives another session a snapshot of its own that shares this one's data, and returns its id. It must be released too.
pub fn share(_from: &Claim, _snapshot_id: &str, _to: &Claim) -> Result<String> {
    Err(Error::unavailable("Not built."))
}

/// Undoes one `checkpoint` or `share`: the snapshot can be pruned once nothing else needs it.
pub fn release(_claim: &Claim, _snapshot_id: &str) -> Result<()> {
    Err(Error::unavailable("Not built."))
}
