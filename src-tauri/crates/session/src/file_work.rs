//! A session's copies under way, watched folders and linked files.

use std::path::PathBuf;

use assay_protocol::Result;
use assay_workspace::Workspace;

use crate::live::Live;

#[derive(Default)]
pub struct FileWork {}

pub fn workspace(_live: &Live, root: PathBuf) -> Result<Workspace> {
    Ok(Workspace::new(root))
}

/// The files outside the workspace that the user has linked into it.
pub fn link_targets(_live: &Live) -> Result<Vec<PathBuf>> {
    Ok(Vec::new())
}
