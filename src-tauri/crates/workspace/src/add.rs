//! Copies files and folders into the workspace: first out of sight, then each under a name that is free.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

use assay_protocol::Result;
use cap_std::fs::{Dir, OpenOptions};

use crate::{
    Workspace,
    confine::{unfinished_name, with_slashes},
    failure,
    sources::{self, Item, Source},
    sys,
};

const COMPRESSED: [&str; 6] = ["gz", "bz2", "xz", "zst", "bgz", "lz4"];

impl Workspace {
    /// Returns every file, relative to the workspace. One that is already there is named and not copied.
    pub fn add(&self, sources: &[PathBuf]) -> Result<Vec<String>> {
        let confined = self.open()?;
        let root = &confined.canonical;
        let mut sources = sources.iter().map(|path| sources::inspect(path, root)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert((source.canonical.clone(), source.name.clone())));

        let mut staging = Staging { root: &confined.dir, name: unfinished_name() };
        for (slot, source) in sources.iter().enumerate().filter(|(_, source)| !source.canonical.starts_with(root)) {
            staging.take(slot, source)?;
        }
        let mut files = Vec::new();
        for (slot, source) in sources.iter().enumerate() {
            let top = match source.canonical.strip_prefix(root) {
                Ok(inside) => inside.to_owned(),
                Err(_) => staging.publish(slot, source).map_err(failure::of("add", source.canonical.display()))?,
            };
            files.extend(source.items.iter().filter(|item| !item.is_dir).map(|item| with_slashes(&item.under(&top))));
        }
        Ok(files)
    }
}

/// A hidden folder in the workspace, made when first needed and removed with whatever is left in it.
struct Staging<'a> {
    root: &'a Dir,
    name: String,
}

impl Staging<'_> {
    fn take(&mut self, slot: usize, source: &Source) -> Result<()> {
        self.root.create_dir_all(&self.name).map_err(failure::of("write to the workspace to add", &source.name))?;
        let top = Path::new(&self.name).join(slot.to_string());
        source.items.iter().try_for_each(|item| {
            copy(item, self.root, &item.under(&top)).map_err(failure::of("copy", item.from.display()))
        })
    }

    fn publish(&self, slot: usize, source: &Source) -> io::Result<PathBuf> {
        let staged = self.root.open_dir(&self.name)?;
        let is_dir = source.items.first().is_some_and(|item| item.is_dir);
        let (mut name, mut number) = (source.name.clone(), 1);
        loop {
            match rename_if_free(&staged, &slot.to_string(), self.root, &name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                outcome => return outcome.map(|()| name.into()),
            }
            name = numbered(&source.name, is_dir, number);
        }
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        let _ = self.root.remove_dir_all(&self.name);
    }
}

impl Item {
    fn under(&self, top: &Path) -> PathBuf {
        top.iter().chain(&self.below).collect()
    }
}

fn copy(item: &Item, root: &Dir, to: &Path) -> io::Result<()> {
    if item.is_dir {
        return root.create_dir(to);
    }
    let mut original = sys::open_anywhere(&item.from)?;
    let metadata = original.metadata()?;
    failure::need_file(metadata.is_file(), metadata.is_dir())?;
    let mut copy = root.open_with(to, OpenOptions::new().write(true).create_new(true))?.into_std();
    io::copy(&mut original, &mut copy)?;
    // Some network and USB disks keep neither, and the data matter more.
    let _ = metadata.modified().and_then(|time| copy.set_modified(time));
    let _ = copy.set_permissions(metadata.permissions());
    Ok(())
}

fn rename_if_free(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    match sys::rename_if_free(from, old, to, new) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
        outcome => return outcome,
    }
    // A hard link never replaces either. Only folders, and disks without links, must look and then leap.
    match from.hard_link(old, to, new) {
        Ok(()) => Ok(()),
        Err(_) if to.symlink_metadata(new).is_ok() => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => from.rename(old, to, new),
    }
}

/// The number goes before all that programs read as the file's type, as in "reads (2).fastq.gz".
fn numbered(name: &str, is_dir: bool, number: u32) -> String {
    let dot = |name: &str| name.rfind('.').filter(|at| *at > 0 && !is_dir);
    let at = match dot(name) {
        Some(at) if COMPRESSED.contains(&&*name[at + 1..].to_lowercase()) => dot(&name[..at]).unwrap_or(at),
        found => found.unwrap_or(name.len()),
    };
    format!("{} ({number}){}", &name[..at], &name[at..])
}
