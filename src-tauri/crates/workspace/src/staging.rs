//! Holds new files out of sight until they are whole.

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

const COMPRESSED: [&str; 6] = ["gz", "bz2", "xz", "zst", "bgz", "lz4"];
/// A file that is locked for as long as its folder is in use.
const IN_USE: &str = "in-use";
/// For a disk without locks. No copy takes this long, so what is older was left by an app that was killed.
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

    /// Where to make one file or folder, relative to the workspace.
    pub fn slot(&self, slot: usize) -> io::Result<PathBuf> {
        self.root.create_dir_all(&self.name)?;
        self.lock.get_or_init(|| self.mark_in_use().ok());
        Ok(Path::new(&self.name).join(slot.to_string()))
    }

    /// The file gets its name once it is locked, so that nobody finds it free.
    fn mark_in_use(&self) -> io::Result<File> {
        let folder = self.root.open_dir(&self.name)?;
        let file = folder.create("new")?.into_std();
        file.try_lock()?;
        folder.rename("new", &folder, IN_USE).map(|()| file)
    }

    /// Moves it to the top of the workspace, as `wanted` or with a number added.
    pub fn publish(&self, slot: usize, wanted: &str) -> io::Result<PathBuf> {
        let (staged, slot) = (self.root.open_dir(&self.name)?, slot.to_string());
        let is_dir = staged.symlink_metadata(&slot)?.is_dir();
        let (mut name, mut number) = (wanted.to_owned(), 1);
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

pub(crate) fn clear_abandoned(root: &Dir) {
    for entry in root.entries().into_iter().flatten().flatten().filter(is_abandoned) {
        let _ = root.remove_dir_all(entry.file_name());
    }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let age = || entry.metadata().ok()?.modified().ok()?.into_std().elapsed().ok();
    let mark = || entry.open_dir().ok().filter(|folder| folder.is_file(IN_USE))?.open(IN_USE).ok();
    let is_free = || mark().is_some_and(|file| file.into_std().try_lock_shared().is_ok());
    entry.file_name().to_string_lossy().starts_with(UNFINISHED)
        && (is_free() || age().is_some_and(|age| age > ABANDONED_AFTER))
}

/// The number goes before all that programs read as the file's type, as in "reads (2).fastq.gz".
pub(crate) fn numbered(name: &str, is_dir: bool, number: u32) -> String {
    let dot = |name: &str| name.rfind('.').filter(|at| *at > 0 && !is_dir);
    let at = match dot(name) {
        Some(at) if COMPRESSED.contains(&&*name[at + 1..].to_lowercase()) => dot(&name[..at]).unwrap_or(at),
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
