//! Keeps new files in a hidden folder until they are complete.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use cap_std::fs::{Dir, DirEntry};

use crate::{
    confine::{UNFINISHED, unfinished_name},
    rename::rename_if_free,
};

const COMPRESSION_EXTENSIONS: [&str; 6] = ["gz", "bz2", "xz", "zst", "bgz", "lz4"];
/// A file that is locked for as long as its folder is in use.
const LOCK_FILE: &str = "in-use";
/// Used on disks without locks. No copy takes this long, so an older folder was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A hidden folder in the workspace, made when first needed and removed with whatever is left in it.
pub(crate) struct Staging<'a> {
    root: &'a Dir,
    name: String,
    lock: OnceLock<Option<File>>,
}

impl<'a> Staging<'a> {
    pub fn new(root: &'a Dir) -> Self {
        clear_abandoned(root);
        Self { root, name: unfinished_name(), lock: OnceLock::new() }
    }

    /// The path at which to create item number `slot`, relative to the workspace.
    pub fn slot(&self, slot: usize) -> io::Result<PathBuf> {
        self.root.create_dir_all(&self.name)?;
        self.lock.get_or_init(|| self.mark_in_use().ok());
        Ok(Path::new(&self.name).join(slot.to_string()))
    }

    /// The file is locked before it gets its name, so that no other process sees it unlocked and clears the folder.
    fn mark_in_use(&self) -> io::Result<File> {
        let folder = self.root.open_dir(&self.name)?;
        let file = folder.create("new")?.into_std();
        file.try_lock()?;
        folder.rename("new", &folder, LOCK_FILE).map(|()| file)
    }

    /// Moves item number `slot` to the top of the workspace, named `wanted` or with a number added.
    pub fn publish(&self, slot: usize, wanted: &str) -> io::Result<PathBuf> {
        let staged = self.root.open_dir(&self.name)?;
        let slot = slot.to_string();
        let is_dir = staged.symlink_metadata(&slot)?.is_dir();
        let mut name = wanted.to_owned();
        let mut number = 1;
        loop {
            match rename_if_free(&staged, &slot, self.root, &name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                outcome => return outcome.map(|()| name.into()),
            }
            name = numbered(wanted, is_dir, number);
        }
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.lock.take();
        let _ = self.root.remove_dir_all(&self.name);
    }
}

/// Deletes the staging folders that killed processes left behind.
pub(crate) fn clear_abandoned(root: &Dir) {
    for entry in root.entries().into_iter().flatten().flatten().filter(is_abandoned) {
        let _ = root.remove_dir_all(entry.file_name());
    }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.into_std().elapsed().ok();
    let lock_file = || entry.open_dir().ok().filter(|folder| folder.is_file(LOCK_FILE))?.open(LOCK_FILE).ok();
    let is_unlocked = || lock_file().is_some_and(|file| file.into_std().try_lock_shared().is_ok());
    entry.file_name().to_string_lossy().starts_with(UNFINISHED)
        && (is_unlocked() || age().is_some_and(|age| age > ABANDONED_AFTER))
}

/// Adds a number to a name, before every extension that gives the file's type, as in "reads (2).fastq.gz".
pub(crate) fn numbered(name: &str, is_dir: bool, number: u32) -> String {
    let dot = |name: &str| name.rfind('.').filter(|at| *at > 0 && !is_dir);
    let at = match dot(name) {
        Some(at) if COMPRESSION_EXTENSIONS.contains(&&*name[at + 1..].to_lowercase()) => dot(&name[..at]).unwrap_or(at),
        found => found.unwrap_or(name.len()),
    };
    format!("{} ({number}){}", &name[..at], &name[at..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_cleared_as_soon_as_its_owner_is_gone_and_no_sooner() {
        let folder = tempfile::tempdir().unwrap();
        let root = Dir::open_ambient_dir(folder.path(), cap_std::ambient_authority()).unwrap();
        let mut staging = Staging::new(&root);
        let half = staging.slot(0).unwrap();
        root.write(&half, "half").unwrap();
        clear_abandoned(&root);
        assert!(root.exists(&half));
        staging.lock.take();
        clear_abandoned(&root);
        assert!(!root.exists(&half));
    }
}
