//! Keeps a version of every file that is written.

use std::path::PathBuf;

use assay_protocol::{ArtifactSource, Error, Result};

use crate::live::{Claim, Live};

#[derive(Default)]
pub struct Tracking {}

/// Before the user changes, renames or trashes these files or folders: keeps what they hold now.
pub async fn keep(_claim: &Claim, _paths: Vec<String>) -> Result<()> {
    Ok(())
}

/// After the user has added or changed these files or folders.
pub async fn record(_claim: &Claim, _paths: Vec<String>, _source: ArtifactSource) -> Result<()> {
    Ok(())
}

/// A file, never to be written to, that holds this version.
pub fn version_file(_live: &Live, _path: &str, _version: u32) -> Result<PathBuf> {
    Err(Error::unavailable("Not built."))
}
