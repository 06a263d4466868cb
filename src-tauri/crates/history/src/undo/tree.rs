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

const MOST_ITEMS: usize = 200_000;

pub struct Tree {
    root: PathBuf,
    dir: Dir,
    pub items: BTreeMap<String, Item>,
}

pub struct Item {
    kind: Kind,
    size: u64,
    /// When it was last written. For a folder, when it was made, if the disk knows.
    pub since: i64,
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
        Self { kind: Kind::Copy(path), size, since: 0 }
    }
}

impl Tree {
    /// Leaves out what has no versions by its name, environments, and the workspace's hidden places.
    pub fn survey(workspace: &Workspace) -> Result<Self> {
        let root = workspace.root();
        let unreadable =
            |path: &str, error: io::Error| Error::unavailable(format!("{path:?} cannot be read ({error})"));
        let dir = Dir::open_ambient_dir(root, ambient_authority()).map_err(|error| unreadable(paths::ROOT, error))?;
        let (mut items, mut folders) = (BTreeMap::new(), vec![paths::ROOT.to_owned()]);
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
                let found = dir.symlink_metadata(&path).map_err(|error| unreadable(&path, error))?;
                let is_environment =
                    || assay_workspace::ENVIRONMENT_MARKS.iter().any(|it| dir.exists(paths::join(&path, it)));
                let kind = if found.is_symlink() {
                    Kind::Link(fs::read_link(root.join(&path)).map_err(|error| unreadable(&path, error))?)
                } else if found.is_file() {
                    Kind::File
                } else if found.is_dir() && !is_environment() {
                    folders.push(path.clone());
                    Kind::Folder
                } else {
                    continue;
                };
                let made = found.created().ok().filter(|_| found.is_dir());
                let age = made
                    .or_else(|| found.modified().ok())
                    .and_then(|time| time.into_std().duration_since(UNIX_EPOCH).ok());
                let size = if found.is_file() { found.len() } else { 0 };
                items.insert(path, Item { kind, size, since: age.map_or(0, |age| age.as_millis() as i64) });
                if items.len() > MOST_ITEMS {
                    return Err(Error::limit(format!("its workspace has more than {MOST_ITEMS} files. Move some out")));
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
            if !self.share(path, item, &target.join(path)).map_err(|error| failed(path, error))? {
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
            let (place, source) = (target.join(path), self.open(path, item).map_err(|error| failed(path, error))?);
            copy_bytes(&source, &place).map_err(|error| failed(path, error))?;
            keep_attributes(item, &source, &place);
        }
        // Links come last, so that nothing is written through one.
        for (path, item) in &self.items {
            let Kind::Link(to) = &item.kind else { continue };
            let to = to.strip_prefix(&self.root).map_or_else(|_| to.clone(), |inside| target.join(inside));
            assay_versions::link(&to, &target.join(path)).map_err(|error| failed(path, error))?;
        }
        Ok(())
    }

    /// Does what takes no room. Returns false if the bytes must be copied.
    fn share(&self, path: &str, item: &Item, place: &Path) -> io::Result<bool> {
        place.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), fs::create_dir_all)?;
        match item.kind {
            Kind::Folder => fs::create_dir_all(place).map(|()| true),
            Kind::Link(_) => Ok(true),
            // A small file takes one block either way.
            _ if item.size <= 4096 => Ok(false),
            _ => {
                let source = self.open(path, item)?;
                Ok(clone_file(&source, place).then(|| keep_attributes(item, &source, place)).is_some())
            }
        }
    }

    fn open(&self, path: &str, item: &Item) -> io::Result<File> {
        if let Kind::Copy(copy) = &item.kind { File::open(copy) } else { assay_versions::open(&self.dir, path) }
    }
}

pub fn copy_bytes(mut source: &File, place: &Path) -> io::Result<()> {
    io::copy(&mut source, &mut File::create_new(place)?).map(drop)
}

/// Some disks keep neither, and the data matter more.
fn keep_attributes(item: &Item, source: &File, place: &Path) {
    if let (Kind::File, Ok(original)) = (&item.kind, source.metadata()) {
        let _ = original.modified().and_then(|time| File::options().write(true).open(place)?.set_modified(time));
        let _ = fs::set_permissions(place, original.permissions());
    }
}
