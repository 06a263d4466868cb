//! Links on Linux and macOS.

use std::{io, path::Path};

use cap_std::fs::Dir;

/// `folder` is open on `_root`.
pub fn link(target: &Path, folder: &Dir, _root: &Path, path: &str) -> io::Result<()> {
    folder.symlink_contents(target, path)
}
