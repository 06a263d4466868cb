//! The embedded workers, and their copy on disk.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use assay_atomic::{Durability, FileKind};

include!(concat!(env!("OUT_DIR"), "/workers.rs"));

pub fn contains(name: &str) -> bool {
    FILES.iter().any(|(file, _)| *file == name)
}

/// The folder of one copy of the workers. Each `key` has its own.
pub fn folder(runtime_dir: &Path, key: u64) -> PathBuf {
    let runtime_dir = std::path::absolute(runtime_dir).unwrap_or_else(|_| runtime_dir.into());
    runtime_dir.join(format!("workers-{HASH}-{key:016x}"))
}

pub fn python_packages(folder: &Path) -> impl Iterator<Item = PathBuf> {
    FILES.iter().filter_map(|(name, _)| name.strip_suffix("/__init__.py")).map(|package| folder.join(package))
}

/// Writes the workers to disk, and returns their folder. Each file is renamed into place, so processes can do this at
/// the same time. Files that a cache cleaner has removed are put back.
pub fn unpack(runtime_dir: &Path, key: u64) -> io::Result<PathBuf> {
    let folder = folder(runtime_dir, key);
    for (name, contents) in FILES {
        let path = folder.join(name);
        let is_whole = || fs::metadata(&path).is_ok_and(|file| file.len() == contents.len() as u64);
        if is_whole() {
            continue;
        }
        let parent = path.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        let written =
            assay_atomic::write(&path, FileKind::Private, Durability::Unsynced, |file| file.write_all(contents));
        // Windows refuses to replace a file that another process has just put there and opened.
        if let Err(error) = written
            && !is_whole()
        {
            return Err(error);
        }
    }
    Ok(folder)
}
