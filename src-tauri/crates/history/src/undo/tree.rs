//! Copies a workspace, sharing blocks where the disk can.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use assay_protocol::{Error, Result};
use assay_store::clone_file;
use assay_versions::{Limits, paths};
use assay_workspace::Workspace;
use cap_std::{ambient_authority, fs::Dir};

const MAX_ITEMS: usize = 200_000;

pub struct Tree {
    root: PathBuf,
    dir: Dir,
    pub items: BTreeMap<String, Item>,
}

pub struct Item {
    kind: Kind,
    size: u64,
    /// When the item was last written. For a folder, it is the time of creation, if the file system records that.
    pub timestamp: i64,
}

enum Kind {
    Folder,
    File,
    Link(PathBuf),
    /// A version from the store.
    Copy(PathBuf),
}

impl Item {
    pub fn copy(path: PathBuf, size: u64) -> Self {
        Self { kind: Kind::Copy(path), size, timestamp: 0 }
    }
}

impl Tree {
    /// Lists the workspace, without environments, hidden paths, and files whose names exclude them from versioning.
    pub fn scan(workspace: &Workspace) -> Result<Self> {
        let root = workspace.root();
        let unreadable =
            |path: &str, error: io::Error| Error::unavailable(format!("{path:?} cannot be read ({error})"));
        let dir = Dir::open_ambient_dir(root, ambient_authority()).map_err(|error| unreadable(paths::ROOT, error))?;
        let mut items = BTreeMap::new();
        let mut folders = vec![paths::ROOT.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in dir.read_dir(&folder).map_err(|error| unreadable(&folder, error))? {
                let name = entry.map_err(|error| unreadable(&folder, error))?.file_name();
                let path = paths::join(&folder, &name.to_string_lossy());
                if name.to_str().is_none() {
                    return Err(Error::invalid(format!("the name of {path:?} is not Unicode. Rename it")));
                }
                if paths::is_left_out(&path) || workspace.is_hidden(&path) {
                    continue;
                }
                let metadata = dir.symlink_metadata(&path).map_err(|error| unreadable(&path, error))?;
                let is_environment =
                    || assay_workspace::ENVIRONMENT_MARKS.iter().any(|it| dir.exists(paths::join(&path, it)));
                let kind = if metadata.is_symlink() {
                    Kind::Link(fs::read_link(root.join(&path)).map_err(|error| unreadable(&path, error))?)
                } else if metadata.is_file() {
                    Kind::File
                } else if metadata.is_dir() && !is_environment() {
                    folders.push(path.clone());
                    Kind::Folder
                } else {
                    continue;
                };
                let made = if metadata.is_dir() { metadata.created().ok() } else { None };
                let age = made
                    .or_else(|| metadata.modified().ok())
                    .and_then(|time| time.into_std().duration_since(UNIX_EPOCH).ok());
                let size = if metadata.is_file() { metadata.len() } else { 0 };
                items.insert(path, Item { kind, size, timestamp: age.map_or(0, |age| age.as_millis() as i64) });
                if items.len() > MAX_ITEMS {
                    return Err(Error::limit(format!("its workspace has more than {MAX_ITEMS} files. Move some out")));
                }
            }
        }
        Ok(Self { root: root.to_owned(), dir, items })
    }

    pub fn has_link(&self, path: &str) -> bool {
        self.items.get(path).is_some_and(|item| matches!(item.kind, Kind::Link(_)))
    }

    pub fn copy_to(&self, target: &Path) -> Result<()> {
        let failed =
            |path: &str, error: io::Error| Error::unavailable(format!("{path:?} could not be copied ({error})"));
        fs::create_dir_all(target).map_err(|error| failed(paths::ROOT, error))?;
        let mut unshared = Vec::new();
        for (path, item) in &self.items {
            if !self.create_without_copying(path, item, &target.join(path)).map_err(|error| failed(path, error))? {
                unshared.push((path, item));
            }
        }
        let bytes: u64 = unshared.iter().map(|(_, item)| item.size).sum();
        if let Ok(free) = fs4::available_space(target)
            && bytes > 0
            && free < bytes.saturating_add(Limits::FREE_BYTES)
        {
            return Err(Error::limit(format!(
                "its files need {} MiB on the disk of the data folder, where {} MiB are free and {} must stay so. \
                 Free some space",
                bytes.div_ceil(1 << 20),
                free >> 20,
                Limits::FREE_BYTES >> 20
            )));
        }
        for (path, item) in unshared {
            let destination = target.join(path);
            let source = self.open(path, item).map_err(|error| failed(path, error))?;
            copy_bytes(&source, &destination).map_err(|error| failed(path, error))?;
            keep_attributes(item, &source, &destination);
        }
        // Links come last, so that nothing is written through one.
        for (path, item) in &self.items {
            let Kind::Link(to) = &item.kind else { continue };
            let to = to.strip_prefix(&self.root).map_or_else(|_| to.clone(), |inside| target.join(inside));
            assay_versions::link(&to, &target.join(path)).map_err(|error| failed(path, error))?;
        }
        Ok(())
    }

    /// Creates the item if that takes no disk space, as for a folder or a clone. Returns false if its bytes must be
    /// copied.
    fn create_without_copying(&self, path: &str, item: &Item, destination: &Path) -> io::Result<bool> {
        destination.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), fs::create_dir_all)?;
        match item.kind {
            Kind::Folder => fs::create_dir_all(destination).map(|()| true),
            Kind::Link(_) => Ok(true),
            // A small file takes one block either way.
            _ if item.size <= 4096 => Ok(false),
            _ => {
                let source = self.open(path, item)?;
                Ok(clone_file(&source, destination).then(|| keep_attributes(item, &source, destination)).is_some())
            }
        }
    }

    fn open(&self, path: &str, item: &Item) -> io::Result<File> {
        if let Kind::Copy(copy) = &item.kind { File::open(copy) } else { assay_versions::open(&self.dir, path) }
    }
}

pub fn copy_bytes(mut source: &File, destination: &Path) -> io::Result<()> {
    io::copy(&mut source, &mut File::create_new(destination)?).map(drop)
}

/// Copies the modification time and permissions. Failures are ignored, since some file systems support neither.
fn keep_attributes(item: &Item, source: &File, destination: &Path) {
    if let (Kind::File, Ok(original)) = (&item.kind, source.metadata()) {
        let _ = original.modified().and_then(|time| File::options().write(true).open(destination)?.set_modified(time));
        let _ = fs::set_permissions(destination, original.permissions());
    }
}
