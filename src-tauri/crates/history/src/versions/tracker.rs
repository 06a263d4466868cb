//! The barriers before and after a cell or a tool call.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::{Artifact, ArtifactSource, Error, Result};
use assay_store::{Author, Store};
use cap_std::{ambient_authority, fs::Dir};
use parking_lot::Mutex;

use super::{
    Actor, Exposure, Limits, activity::Activity, attribution::Touched, index::Index, paths, recording::Recording,
    scan::Scan, stamp, sys::Sign,
};

/// Where a session's versions go.
pub struct Books<'a> {
    pub store: &'a Store,
    pub session_id: &'a str,
    pub created: &'a dyn Fn(Artifact),
    /// Whether the link at this path is one that the user added.
    pub is_linked: &'a dyn Fn(&str) -> bool,
    pub is_closing: &'a dyn Fn() -> bool,
}

impl Books<'_> {
    pub(super) fn check_open(&self) -> Result<()> {
        if (self.is_closing)() { Err(Error::unavailable("This session is closing.")) } else { Ok(()) }
    }
}

pub struct Tracker {
    root: PathBuf,
    pub(super) limits: Limits,
    /// Taken before `activity`. `None` until it is read from the store.
    index: Mutex<Option<Index>>,
    activity: Arc<Mutex<Activity>>,
    exposure: Mutex<Arc<Exposure>>,
}

/// While it lives, the opening of a file at or below its path may be Assay's own.
pub struct Look {
    activity: Arc<Mutex<Activity>>,
    path: String,
}

impl Drop for Look {
    fn drop(&mut self) {
        let mut activity = self.activity.lock();
        activity.drain();
        if let Some(at) = activity.looks.iter().position(|path| *path == self.path) {
            activity.looks.swap_remove(at);
        }
    }
}

impl Tracker {
    /// Reads nothing yet: the first `settle` makes the baseline.
    pub fn new(root: PathBuf, limits: Limits) -> Self {
        let activity = Arc::new(Mutex::new(Activity::new(&root, limits.files)));
        Self { root, limits, index: Mutex::default(), activity, exposure: Mutex::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// As of the last barrier.
    pub fn exposure(&self) -> Arc<Exposure> {
        self.exposure.lock().clone()
    }

    pub fn look(&self, path: &str) -> Look {
        let mut activity = self.activity.lock();
        activity.drain();
        activity.looks.push(path.to_owned());
        Look { activity: self.activity.clone(), path: path.to_owned() }
    }

    /// Keeps the system's queue from overflowing during a long cell.
    pub fn listen(&self) {
        self.activity.lock().drain();
    }

    /// Whether `settle` has nothing to do. It never waits for the disk.
    pub fn is_settled(&self) -> bool {
        let Some(index) = self.index.try_lock() else { return false };
        let mut activity = self.activity.lock();
        activity.drain();
        index.iter().flat_map(|index| &index.aliased).for_each(|path| activity.hear(path, Sign::MaybeChanged));
        !activity.needs_scan() && activity.outside.is_empty()
    }

    /// Keeps whatever has changed while nobody ran.
    pub fn settle(&self, books: &Books) -> Result<()> {
        self.work(books, |root, index| {
            // More may change during the copying. A file that never rests must not hold up the cell for ever.
            for _ in 0..3 {
                self.catch_up(books, root, index)?;
                self.listen();
                if !self.activity.lock().has_news() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// What happens from now on is the actor's. Settle first.
    pub fn begin(&self, actor: &Arc<Actor>) {
        let mut activity = self.activity.lock();
        activity.drain();
        activity.running.push((actor.clone(), Touched::default()));
    }

    /// Ends an actor that touched no file, and says whether it did. It never waits for the disk.
    pub fn end_if_untouched(&self, actor: &Arc<Actor>) -> bool {
        let Some(_idle) = self.index.try_lock() else { return false };
        let mut activity = self.activity.lock();
        activity.drain();
        let names_link = actor.code.iter().any(|(_, code)| activity.links.iter().any(|link| code.contains(link)));
        let at = activity.running.iter().position(|(it, touched)| Arc::ptr_eq(it, actor) && touched.is_empty());
        at.filter(|_| !names_link && !activity.needs_scan()).map(|at| activity.running.remove(at)).is_some()
    }

    pub fn end(&self, books: &Books, actor: &Arc<Actor>) -> Result<()> {
        let ended = self.work(books, |root, index| {
            self.catch_up(books, root, index)?;
            let mut activity = self.activity.lock();
            let Some(at) = activity.running.iter().position(|(it, _)| Arc::ptr_eq(it, actor)) else { return Ok(()) };
            let (_, mut touched) = activity.running.remove(at);
            touched.divide(actor, &mut activity.running, &self.root);
            drop(activity);
            let reads = self.reads(actor, &touched, index);
            Recording { tracker: self, books, root, index, author: &actor.author }.run(reads, touched.written)
        });
        self.activity.lock().running.retain(|(it, _)| !Arc::ptr_eq(it, actor));
        ended
    }

    /// After the user has changed these files or folders.
    pub fn record(&self, books: &Books, changed: &[String], source: ArtifactSource) -> Result<()> {
        self.work(books, |root, index| self.record_in(books, root, index, changed, source))
    }

    pub(super) fn record_in(
        &self,
        books: &Books,
        root: &Dir,
        index: &mut Index,
        changed: &[String],
        source: ArtifactSource,
    ) -> Result<()> {
        self.record_as(books, root, index, changed, &source.into())
    }

    pub(super) fn record_as(
        &self,
        books: &Books,
        root: &Dir,
        index: &mut Index,
        changed: &[String],
        author: &Author,
    ) -> Result<()> {
        let starts: BTreeSet<&str> = changed.iter().map(String::as_str).collect();
        let mut activity = self.activity.lock();
        activity.drain();
        activity.disown(|path| paths::ancestors(path).any(|folder| starts.contains(folder)));
        if author.provenance.is_some() {
            // A running cell is about to read it, perhaps in a folder that is too new to be watched.
            let folders: BTreeSet<_> = starts.iter().map(|path| paths::parent(path)).collect();
            folders.into_iter().filter(|it| !paths::is_left_out(it)).for_each(|folder| activity.watch(folder));
        }
        drop(activity);
        let (suspects, _) = self.scan(books, root, index, changed, author.source);
        let written = suspects.into_iter().map(|path| (path, author.provenance.is_some())).collect();
        Recording { tracker: self, books, root, index, author }.run(Vec::new(), written)
    }

    /// The cell or the native call that this turn is running. With no turn, the user's cell.
    pub(super) fn running_in(&self, turn_id: Option<&str>) -> Option<Author> {
        let activity = self.activity.lock();
        activity.running.iter().map(|(actor, _)| &actor.author).find(|it| it.turn_id.as_deref() == turn_id).cloned()
    }

    pub(super) fn work(&self, books: &Books, job: impl FnOnce(&Dir, &mut Index) -> Result<()>) -> Result<()> {
        let mut index = self.index.lock();
        let index = match &mut *index {
            Some(index) => index,
            unread => unread.insert(Index::of(books.store.present_files(books.session_id)?)),
        };
        // The files of a drive that is unplugged have not been deleted.
        let root = Dir::open_ambient_dir(&self.root, ambient_authority()).map_err(|error| {
            Error::unavailable(format!(
                "Could not open the workspace \"{}\": {error}. Put the folder back, or choose another.",
                self.root.display()
            ))
        });
        let done = root.and_then(|root| job(&root, index)).inspect_err(|_| self.activity.lock().lose_track());
        self.activity.lock().links = index.links.iter().cloned().collect();
        *self.exposure.lock() = Arc::new(Exposure::of(index));
        done
    }

    pub(super) fn catch_up(&self, books: &Books, root: &Dir, index: &mut Index) -> Result<()> {
        let mut activity = self.activity.lock();
        activity.drain();
        let (folders, is_run) = (activity.take_unscanned(), !activity.running.is_empty());
        drop(activity);
        if !folders.is_empty() {
            let source = if is_run { ArtifactSource::Cell } else { ArtifactSource::Found };
            let (suspects, crowded) = self.scan(books, root, index, &folders, source);
            let mut activity = self.activity.lock();
            suspects.iter().for_each(|path| activity.hear(path, Sign::MaybeChanged));
            drop(activity);
            // A cell is not locked out of the folder that it filled, unless that would lay the user's files open.
            for folder in crowded.iter().filter(|_| is_run) {
                if !index.uncopied.iter().chain(&index.crowded).any(|it| it != folder && paths::is_within(it, folder)) {
                    books.store.unprotect(books.session_id, folder)?;
                }
            }
        }
        let outside = std::mem::take(&mut self.activity.lock().outside);
        let author = &Author::from(ArtifactSource::Found);
        Recording { tracker: self, books, root, index, author }.run(Vec::new(), outside)
    }

    /// The files that may have changed, and the folders that have just turned out to be crowded.
    fn scan(
        &self,
        books: &Books,
        root: &Dir,
        index: &mut Index,
        starts: &[String],
        source: ArtifactSource,
    ) -> (BTreeSet<String>, Vec<String>) {
        let real = |path: &Path| path.canonicalize().ok();
        let home = real(books.store.layout().home()).zip(real(&self.root));
        let home = home.and_then(|(home, root)| paths::relative(&root, home));
        index.crowded.retain(|folder| root.is_dir(folder));
        let (room, patience) = (index.allowance(self.limits, source).files, 10 * self.limits.files.max(1000));
        let scan = Scan { root, index, activity: &self.activity, home: home.as_deref(), room, patience };
        let mut findings = scan.run(starts);
        findings.crowded.retain(|folder| index.crowded.insert(folder.clone()));
        (findings.suspects, findings.crowded)
    }

    /// What was heard; and, where hearing cannot tell, what the code names.
    fn reads(&self, actor: &Actor, touched: &Touched, index: &Index) -> Vec<String> {
        if actor.code.is_none() {
            return Vec::new();
        }
        let needs_names = touched.is_partial || !index.links.is_empty() || !touched.doubtful.is_empty();
        let named = needs_names.then(|| actor.named(&self.root)).into_iter().flatten().filter(|path| {
            let is_unheard = touched.is_partial || index.links.contains(*path) || touched.doubtful.contains(*path);
            // A name that was written to is more likely the output.
            is_unheard && !self.was_written(path, touched, index)
        });
        let reads: BTreeSet<&String> = touched.opened.keys().chain(named).collect();
        reads.into_iter().filter(|path| index.files.contains_key(*path)).cloned().collect()
    }

    fn was_written(&self, path: &str, touched: &Touched, index: &Index) -> bool {
        let is_same = || {
            let file = Dir::open_ambient_dir(&self.root, ambient_authority()).ok()?.symlink_metadata(path).ok()?;
            Some(stamp::is_same(&index.files.get(path)?.stamp, &stamp::of(&file)))
        };
        touched.written.get(path).is_some_and(|is_sure| *is_sure || is_same() != Some(true))
    }
}
