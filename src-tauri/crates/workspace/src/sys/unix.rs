//! Files on Linux and macOS.

use std::{fs, io, os::unix::fs::OpenOptionsExt as _, path::Path};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt as _};
use rustix::{
    fs::{OFlags, RenameFlags, renameat_with},
    io::Errno,
};

/// Opening a FIFO would otherwise wait for a writer.
const NEVER_WAIT: i32 = OFlags::NONBLOCK.bits() as i32;

pub(crate) fn open_inside(dir: &Dir, path: &Path) -> io::Result<fs::File> {
    Ok(dir.open_with(path, OpenOptions::new().read(true).custom_flags(NEVER_WAIT))?.into_std())
}

pub(crate) fn open_anywhere(path: &Path) -> io::Result<fs::File> {
    fs::OpenOptions::new().read(true).custom_flags(NEVER_WAIT).open(path)
}

/// Renames in one step unless `new` exists. `Unsupported` means that this file system cannot.
pub(crate) fn rename_if_free(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    renameat_with(from, old, to, new, RenameFlags::NOREPLACE).map_err(|errno| {
        let unsupported = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP].contains(&errno);
        if unsupported { io::ErrorKind::Unsupported.into() } else { errno.into() }
    })
}
