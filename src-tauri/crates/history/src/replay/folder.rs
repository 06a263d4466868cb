//! The clean folder of a replay, and where its inputs come from.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use assay_protocol::{Error, Result};
use assay_store::{
    Store,
    reproductions::{Action, FileEvent},
};
use cap_std::{ambient_authority, fs::Dir};
use tempfile::TempDir;

use super::{Plan, Record, Step, plan::FileUse, sys};

/// A younger folder is never removed as abandoned, because it may not have been locked yet.
const MIN_ABANDONED_AGE: Duration = Duration::from_secs(60);

pub enum Source {
    Copy(PathBuf),
    /// The user's own file, which was too large to keep.
    Link(PathBuf),
    /// Stands in for a file that a cell only deletes.
    Empty,
}

/// The source of each input, by the index of the event that wrote it.
pub struct Sources(pub BTreeMap<usize, Source>);

impl Sources {
    /// `links` are the files that the user linked into the workspace.
    pub fn find(store: &Store, record: &Record, plan: &Plan, root: &Path, links: &[(String, PathBuf)]) -> Result<Self> {
        let links: HashMap<_, _> = links.iter().map(|(path, target)| (path, target)).collect();
        let in_place = |at: usize, event: &FileEvent| {
            let is_latest = record.changes.get(&event.path)?.last() == Some(&at);
            let own = || {
                let file = root.join(&event.path).canonicalize().ok()?;
                file.starts_with(root.canonicalize().ok()?).then_some(file)
            };
            let file = links.get(&event.path).map(|target| target.to_path_buf()).or_else(own)?;
            (is_latest && fs::metadata(&file).ok()?.len() == event.size).then_some(Source::Link(file))
        };
        let mut sources = BTreeMap::new();
        for &(at, usage) in plan.steps.iter().flat_map(|step| &step.files) {
            let event = &record.events[at];
            let copy = event.copy.as_ref().map(|hash| Source::Copy(store.copy_path(hash)));
            match copy.or_else(|| in_place(at, event)) {
                _ if event.action == Action::Deleted => {}
                _ if usage == FileUse::Deleted => drop(sources.entry(at).or_insert(Source::Empty)),
                Some(source) => drop(sources.insert(at, source)),
                None if usage == FileUse::Read => {
                    return Err(Error::unavailable(format!(
                        "The input {:?} has changed or gone, and there is no copy of its version {}. Run the cells \
                         again on the file as it is.",
                        event.path, event.version
                    )));
                }
                None => {}
            }
        }
        Ok(Self(sources))
    }

    pub fn linked(&self) -> Vec<PathBuf> {
        self.0.values().filter_map(|it| if let Source::Link(file) = it { Some(file.clone()) } else { None }).collect()
    }
}

/// A replay's folder. Cells may have left links in it, so no method follows a link out of it.
pub struct Folder {
    pub root: PathBuf,
    pub(super) dir: Dir,
}

impl Folder {
    pub(super) fn create(root: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&root)?;
        Ok(Self { dir: Dir::open_ambient_dir(&root, ambient_authority())?, root })
    }

    pub fn prepare(&self, record: &Record, step: &Step, sources: &Sources) -> Result<()> {
        for (from, to) in &step.renames {
            self.copy(from, to).map_err(|error| self.failure(to, &error))?;
        }
        for (at, _) in &step.files {
            let path = &record.events[*at].path;
            let _ = self.dir.remove_file(path);
            sources.0.get(at).map_or(Ok(()), |source| self.put(path, source)).map_err(|it| self.failure(path, &it))?;
        }
        step.folders.iter().try_for_each(|path| self.dir.create_dir_all(path).map_err(|it| self.failure(path, &it)))
    }

    /// If the replay did not write `from`, the cell that reads `to` fails and says so.
    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        if !self.dir.is_file(from) {
            return Ok(());
        }
        to.rsplit_once('/').map_or(Ok(()), |(folder, _)| self.dir.create_dir_all(folder))?;
        self.dir.copy(from, &self.dir, to).map(drop)
    }

    /// Restores a download from its stored copy. A download with no copy is already in place.
    pub fn download(&self, store: &Store, event: &FileEvent) -> Result<()> {
        let Some(hash) = &event.copy else { return Ok(()) };
        let _ = self.dir.remove_file(&event.path);
        self.put(&event.path, &Source::Copy(store.copy_path(hash))).map_err(|it| self.failure(&event.path, &it))
    }

    pub(super) fn put(&self, path: &str, source: &Source) -> io::Result<()> {
        path.rsplit_once('/').map_or(Ok(()), |(folder, _)| self.dir.create_dir_all(folder))?;
        match source {
            Source::Copy(copy) => io::copy(&mut File::open(copy)?, &mut self.dir.create(path)?.into_std()).map(drop),
            Source::Empty => self.dir.create(path).map(drop),
            Source::Link(target) => sys::link(target, &self.dir, &self.root, path),
        }
    }

    pub(super) fn failure(&self, path: &str, error: &io::Error) -> Error {
        let root = self.root.display();
        Error::unavailable(format!("Could not put {path:?} into \"{root}\": {error}. Check the disk's free space."))
    }
}

/// A clean folder that is removed when this is dropped, or, after a crash, by the next replay.
pub struct Scratch {
    pub folder: Folder,
    _lock: File,
    temp_dir: TempDir,
}

impl Scratch {
    pub fn new(store: &Store) -> Result<Self> {
        let all = store.layout().home().join("replays");
        let make = || {
            fs::create_dir_all(&all)?;
            fs::read_dir(&all)?.flatten().for_each(|entry| drop(remove_if_abandoned(&entry.path())));
            let temp_dir = tempfile::Builder::new().prefix("replay-").tempdir_in(&all)?;
            let lock = File::create(temp_dir.path().join("lock"))?;
            // A failure is harmless: where files cannot be locked, no folder is removed as abandoned either.
            let _ = lock.try_lock();
            Ok(Self { folder: Folder::create(temp_dir.path().join("workspace"))?, _lock: lock, temp_dir })
        };
        make().map_err(|error: io::Error| {
            let all = all.display();
            Error::unavailable(format!("Could not make a folder in \"{all}\": {error}. Check the disk's free space."))
        })
    }

    /// Returns the path for output that is too long to hold in memory.
    pub fn overflow(&self) -> PathBuf {
        self.temp_dir.path().join("output")
    }
}

fn remove_if_abandoned(folder: &Path) -> io::Result<()> {
    let lock = File::open(folder.join("lock"))?;
    let is_abandoned =
        lock.metadata()?.modified()?.elapsed().is_ok_and(|age| age > MIN_ABANDONED_AGE) && lock.try_lock().is_ok();
    drop(lock);
    if is_abandoned { fs::remove_dir_all(folder) } else { Ok(()) }
}
