//! Links on Windows, where a symbolic one needs a privilege.

use std::{fs, io, os::windows::fs::symlink_file, path::Path};

use cap_std::fs::Dir;

/// `_folder` is open on `root`.
pub fn link(target: &Path, _folder: &Dir, root: &Path, path: &str) -> io::Result<()> {
    symlink_file(target, root.join(path)).or_else(|_| fs::hard_link(target, root.join(path)))
}
