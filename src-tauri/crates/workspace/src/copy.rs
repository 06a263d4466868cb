//! Copies one file into the workspace, under a name that nothing has.

use std::{
    fs::{File, Metadata},
    io::{self, Read},
    path::Path,
};

use cap_std::fs::{Dir, OpenOptions};

use crate::{failure, sys};

/// Small enough that a cancel is soon heard, even from a slow network disk.
const STEP_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    /// The file in hand, below the name of what was dropped.
    pub path: String,
    /// Of all the files.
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

/// `go_on` hears of each step's bytes. Returns false if it said no.
pub(crate) fn by_bytes(from: &Path, root: &Dir, to: &Path, mut go_on: impl FnMut(u64) -> bool) -> io::Result<bool> {
    let (original, metadata) = open(from)?;
    let mut copy = root.open_with(to, OpenOptions::new().write(true).create_new(true))?.into_std();
    loop {
        let bytes = io::copy(&mut (&original).take(STEP_BYTES), &mut copy)?;
        if !go_on(bytes) {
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
    failure::need_file(metadata.is_file(), metadata.is_dir())?;
    Ok((file, metadata))
}

/// The copy is the user's to change, even if it came from a read-only share. Some network and USB disks keep neither
/// attribute, and the data matter more.
fn keep_attributes(original: &Metadata, copy: &File) {
    let _ = original.modified().and_then(|time| copy.set_modified(time));
    let _ = copy.set_permissions(crate::sys::writable_by_owner(original.permissions()));
}
