//! Files on Linux and macOS.

use std::{fs::File, io, path::Path};

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

/// What changes when a file is replaced, or its time is set back.
pub fn identity(file: &Metadata) -> String {
    format!("{} {}.{}", file.ino(), file.ctime(), file.ctime_nsec())
}

/// It never waits, as it would for the writer of a FIFO.
pub fn open(root: &Dir, path: &str) -> io::Result<File> {
    Ok(root.open_with(path, OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32))?.into_std())
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
