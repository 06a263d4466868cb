//! Files on Windows.

use std::{fs, io, path::Path};

use cap_std::fs::Dir;

pub(crate) fn open_inside(dir: &Dir, path: &Path) -> io::Result<fs::File> {
    Ok(dir.open(path)?.into_std())
}

pub(crate) fn open_anywhere(path: &Path) -> io::Result<fs::File> {
    fs::File::open(path)
}

/// Always `Unsupported`: the caller's way with hard links serves on NTFS.
pub(crate) fn rename_if_free(_from: &Dir, _old: &str, _to: &Dir, _new: &str) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
