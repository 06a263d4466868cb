//! Copies one file into the workspace, under a name that is not in use.

use std::{
    fs::{File, Metadata},
    io::{self, Read},
    path::Path,
};

use cap_std::fs::{Dir, OpenOptions};

use crate::{failure, sys};

/// Small enough that a cancel takes effect soon, even on a slow network disk.
const STEP_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    /// The file that is being copied, starting with the name of the dropped file or folder.
    pub path: String,
    /// Counted over all the files.
    pub done_bytes: u64,
    pub total_bytes: u64,
}

/// Shares the original's blocks. Where the disk cannot, this fails and leaves nothing.
pub(crate) fn by_reflink(from: &Path, root: &Dir, to: &Path) -> io::Result<()> {
    let (original, metadata) = open(from)?;
    reflink_copy::reflink_file_to_dir(&original, root, to)?;
    if let Ok(copy) = sys::open_inside(root, to) {
        keep_attributes(&metadata, &copy);
    }
    Ok(())
}

/// Calls `on_progress` with the size of each step. If that returns false, so does this, and the copy is incomplete.
pub(crate) fn by_bytes(
    from: &Path,
    root: &Dir,
    to: &Path,
    mut on_progress: impl FnMut(u64) -> bool,
) -> io::Result<bool> {
    let (original, metadata) = open(from)?;
    let mut copy = root.open_with(to, OpenOptions::new().write(true).create_new(true))?.into_std();
    loop {
        let bytes = io::copy(&mut (&original).take(STEP_BYTES), &mut copy)?;
        if !on_progress(bytes) {
            return Ok(false);
        }
        if bytes < STEP_BYTES {
            keep_attributes(&metadata, &copy);
            return Ok(true);
        }
    }
}

fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = sys::open_anywhere(path)?;
    let metadata = file.metadata()?;
    failure::require_file(metadata.is_file(), metadata.is_dir())?;
    Ok((file, metadata))
}

/// Copies the modification time and the permissions, but makes the copy writable even if the original is read-only.
/// Errors are ignored, because some network and USB disks support neither attribute.
fn keep_attributes(original: &Metadata, copy: &File) {
    let _ = original.modified().and_then(|time| copy.set_modified(time));
    let _ = copy.set_permissions(crate::sys::writable_by_owner(original.permissions()));
}
