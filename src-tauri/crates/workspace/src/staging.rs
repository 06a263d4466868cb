//! Holds new files out of sight until they are whole.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use cap_std::fs::{Dir, DirEntry};

use crate::{
    confine::{UNFINISHED, unfinished_name},
    rename::rename_if_free,
};

const COMPRESSED: [&str; 6] = ["gz", "bz2", "xz", "zst", "bgz", "lz4"];
/// No copy takes this long, so what is older was left by an app that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A hidden folder in the workspace, made when first needed and removed with whatever is left in it.
pub(crate) struct Staging<'a> {
    root: &'a Dir,
    name: String,
}

impl<'a> Staging<'a> {
    pub fn new(root: &'a Dir) -> Self {
        clear_abandoned(root);
        Self { root, name: unfinished_name() }
    }

    /// Where to make one file or folder, relative to the workspace.
    pub fn slot(&self, slot: usize) -> io::Result<PathBuf> {
        self.root.create_dir_all(&self.name)?;
        Ok(Path::new(&self.name).join(slot.to_string()))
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
    entry.file_name().to_string_lossy().starts_with(UNFINISHED) && age().is_some_and(|age| age > ABANDONED_AFTER)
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
