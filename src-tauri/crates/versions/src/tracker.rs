//! The barriers before and after a cell or a tool call.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use assay_protocol::{Artifact, ArtifactSource, Error, Provenance, Result, SessionId, TurnId};
use assay_store::{Author, Store};
use cap_std::{ambient_authority, fs::Dir};
use parking_lot::Mutex;

use super::{
    Actor, CopyCoverage, KernelFiles, Limits, ToolEffect, activity::Activity, attribution::Touched, index::Index,
    paths, recording::Recording, scan::Scan, stamp, sys::Sign,
};

/// Where a session's versions go.
pub struct RecordingContext<'a> {
    pub store: &'a Store,
    pub session_id: &'a SessionId,
    pub created: &'a dyn Fn(Artifact),
    /// Whether the link at this path is one that the user added.
    pub is_linked: &'a dyn Fn(&str) -> bool,
    pub is_closing: &'a dyn Fn() -> bool,
    /// Whether this path is a place for keys, or Assay's own data. Such a file has no versions.
    pub is_hidden: &'a dyn Fn(&str) -> bool,
}

impl RecordingContext<'_> {
    pub(super) fn check_open(&self) -> Result<()> {
        if (self.is_closing)() { Err(Error::unavailable("This session is closing.")) } else { Ok(()) }
    }
}

pub struct Tracker {
    root: PathBuf,
    pub(super) limits: Limits,
    /// Taken before `activity`. `None` until it is read from the store.
    pub(super) index: Mutex<Option<Index>>,
    /// Taken before the state of any kernel.
    pub(super) activity: Arc<Mutex<Activity>>,
    copy_coverage: Mutex<Arc<CopyCoverage>>,
    /// The kernels that have run a cell here.
    pub(super) kernels: Mutex<Vec<Weak<KernelFiles>>>,
    pub(super) have_deletions_changed: AtomicBool,
}

/// While it lives, the opening of a file at or below its path may be Assay's own.
pub struct OwnReadGuard {
    activity: Arc<Mutex<Activity>>,
    path: String,
}

impl Drop for OwnReadGuard {
    fn drop(&mut self) {
        let mut activity = self.activity.lock();
        activity.drain();
        if let Some(at) = activity.looks.iter().position(|path| *path == self.path) {
            activity.looks.swap_remove(at);
        }
    }
}

impl Tracker {
    /// Reads nothing yet: the first `record_pending` makes the baseline.
    pub fn new(root: PathBuf, limits: Limits) -> Self {
        let activity = Arc::new(Mutex::new(Activity::new(&root, limits.files)));
        Self {
            root,
            limits,
            index: Mutex::default(),
            activity,
            copy_coverage: Mutex::default(),
            kernels: Mutex::default(),
            have_deletions_changed: AtomicBool::new(false),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// As of the last barrier.
    pub fn copy_coverage(&self) -> Arc<CopyCoverage> {
        self.copy_coverage.lock().clone()
    }

    pub fn begin_own_read(&self, path: &str) -> OwnReadGuard {
        let mut activity = self.activity.lock();
        activity.drain();
        activity.looks.push(path.to_owned());
        OwnReadGuard { activity: self.activity.clone(), path: path.to_owned() }
    }

    /// Call it every 100 ms during a cell. It keeps the system's queue from overflowing, and leaves a trail for a crash.
    pub fn poll_events(&self) {
        let mut activity = self.activity.lock();
        activity.drain();
        for (actor, touched) in &activity.running {
            actor.kernel.iter().for_each(|kernel| kernel.mark_alive(touched.unclosed.iter()));
        }
    }

    /// Logs what the running cells have done so far. After a crash, nothing that they showed then lacks its evidence.
    pub fn log_evidence(&self) {
        let activity = self.activity.lock();
        activity.running.iter().filter_map(|(actor, _)| actor.kernel.as_ref()).for_each(|it| drop(it.collect()));
    }

    /// Otherwise it finds changes by scanning.
    pub fn has_events(&self) -> bool {
        self.activity.lock().has_watcher()
    }

    /// Whether a file was deleted, or a deleted one came back, since the last call.
    pub fn take_deletions_changed(&self) -> bool {
        self.have_deletions_changed.swap(false, Ordering::SeqCst)
    }

    /// Whether `record_pending` has nothing to do. It never waits for the disk.
    pub fn is_up_to_date(&self) -> bool {
        let Some(index) = self.index.try_lock() else { return false };
        let mut activity = self.activity.lock();
        activity.drain();
        index.iter().flat_map(|index| &index.aliased).for_each(|path| activity.hear(path, Sign::MaybeChanged));
        !activity.needs_scan() && activity.outside.is_empty()
    }

    /// Keeps whatever has changed while nobody ran.
    pub fn record_pending(&self, context: &RecordingContext) -> Result<()> {
        self.work(context, |root, index| {
            // More may change during the copying. A file that never rests must not hold up the cell for ever.
            for _ in 0..3 {
                self.catch_up(context, root, index)?;
                self.activity.lock().drain();
                if !self.activity.lock().has_news() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// What happens from now on may be the actor's. Settle first.
    pub fn begin(&self, actor: &Arc<Actor>) {
        let mut touched = Touched::default();
        if let Some(kernel) = &actor.kernel {
            let mut kernels = self.kernels.lock();
            kernels.retain(|known| known.strong_count() > 0 && known.as_ptr() != Arc::as_ptr(kernel));
            kernels.push(Arc::downgrade(kernel));
            touched.open_at_start = kernel.begin_cell(actor.author.turn_id.as_ref());
        }
        let mut activity = self.activity.lock();
        activity.drain();
        activity.running.push((actor.clone(), touched));
    }

    /// Call it before a tool runs in the app for a native call, or for a cell. `id` is that call's or that cell's.
    pub fn declare_tool_effect(&self, id: &str, effect: ToolEffect) {
        let mut activity = self.activity.lock();
        let has_id = |author: &Author| author.cell_id.as_deref().or(author.call_id.as_deref()) == Some(id);
        if let Some((_, touched)) = activity.running.iter_mut().find(|(actor, _)| has_id(&actor.author)) {
            touched.tools.add(&self.root, effect);
        }
    }

    /// Ends an actor that touched no file, and says whether it did. It never waits for a copy or a scan.
    pub fn end_if_untouched(&self, actor: &Arc<Actor>) -> bool {
        let Some(index) = self.index.try_lock() else { return false };
        let mut activity = self.activity.lock();
        activity.drain();
        let names_link = actor.code.iter().any(|(_, code)| activity.links.iter().any(|link| code.contains(link)));
        let at = activity.running.iter().position(|(it, touched)| Arc::ptr_eq(it, actor) && touched.is_empty());
        let Some(at) = at.filter(|_| !names_link && !activity.needs_scan()) else { return false };
        if let Some(kernel) = &actor.kernel {
            let state = kernel.collect();
            // A write through a memory map raises no event.
            let mut mapped = state.open.iter().filter(|(_, file)| file.is_mapped);
            let may_have_changed = |path: &str| {
                let known = index.as_ref().and_then(|index| index.files.get(path));
                let now = || self.open_root().ok()?.symlink_metadata(path).ok().map(|file| stamp::of(&file));
                known.is_some_and(|known| !now().is_some_and(|now| stamp::is_same(&known.stamp, &now)))
            };
            let is_in_turn = actor.author.turn_id.is_some();
            if !state.evidence.is_empty() || mapped.any(|(path, _)| is_in_turn || may_have_changed(path)) {
                return false;
            }
            drop(state);
            kernel.end_cell();
            kernel.current().is_flushed = is_in_turn;
        }
        activity.running.remove(at);
        true
    }

    /// After the user has changed these files or folders.
    pub fn record(&self, context: &RecordingContext, changed: &[String], source: ArtifactSource) -> Result<()> {
        self.work(context, |root, index| self.record_in(context, root, index, changed, source))
    }

    pub(super) fn record_in(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        changed: &[String],
        source: ArtifactSource,
    ) -> Result<()> {
        self.record_as(context, root, index, changed, &source.into())
    }

    pub(super) fn record_as(
        &self,
        context: &RecordingContext,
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
        let suspects = self.scan(context, root, index, changed, author.source);
        let mut suspects: Vec<String> = suspects.into_iter().collect();
        if author.source == ArtifactSource::Found {
            self.store_changes_of_running(context, root, index, &mut suspects)?;
        }
        // A cell that downloads a file anew goes on with the new one, and a replay repeats its downloads in order.
        if !matches!(author.provenance, Some(Provenance::Download { .. })) {
            self.store_reads_before_change(context, root, index, &suspects)?;
        }
        let mut activity = self.activity.lock();
        suspects.iter().for_each(|path| activity.forget_writes(path));
        drop(activity);
        let written = suspects.into_iter().map(|path| (path, author.provenance.is_some())).collect();
        Recording { tracker: self, context, root, index, author }.run(&[], written)
    }

    /// The cell or the native call that this turn is running. With no turn, the user's cell.
    pub(super) fn running_in(&self, turn_id: Option<&TurnId>) -> Option<Author> {
        let activity = self.activity.lock();
        activity.running.iter().map(|(actor, _)| &actor.author).find(|it| it.turn_id.as_ref() == turn_id).cloned()
    }

    pub(super) fn work(
        &self,
        context: &RecordingContext,
        job: impl FnOnce(&Dir, &mut Index) -> Result<()>,
    ) -> Result<()> {
        let mut index = self.index.lock();
        let index = match &mut *index {
            Some(index) => index,
            unread => {
                let (store, id) = (context.store, context.session_id);
                unread.insert(Index::of(store.present_files(id)?, store.abandoned_cells(id)?))
            }
        };
        let done = self.open_root().and_then(|root| job(&root, index));
        let done = done.inspect_err(|_| self.activity.lock().lose_track());
        self.activity.lock().links = index.links.iter().cloned().collect();
        *self.copy_coverage.lock() = Arc::new(CopyCoverage::of(index));
        done
    }

    /// This fails if a drive is unplugged, whose files must not be taken for deleted.
    pub(super) fn open_root(&self) -> Result<Dir> {
        Dir::open_ambient_dir(&self.root, ambient_authority()).map_err(|error| {
            Error::unavailable(format!(
                "Could not open the workspace \"{}\": {error}. Put the folder back, or choose another.",
                self.root.display()
            ))
        })
    }

    pub(super) fn catch_up(&self, context: &RecordingContext, root: &Dir, index: &mut Index) -> Result<()> {
        let mut activity = self.activity.lock();
        activity.drain();
        let (folders, is_run) = (activity.take_unscanned(), !activity.running.is_empty());
        drop(activity);
        if !folders.is_empty() {
            let source = if is_run { ArtifactSource::Cell } else { ArtifactSource::Found };
            let suspects = self.scan(context, root, index, &folders, source);
            let mut activity = self.activity.lock();
            suspects.iter().for_each(|path| activity.hear(path, Sign::MaybeChanged));
        }
        let outside = std::mem::take(&mut self.activity.lock().outside);
        self.record_between_cells(context, root, index, outside)
    }

    /// The files that may have changed.
    fn scan(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        starts: &[String],
        source: ArtifactSource,
    ) -> BTreeSet<String> {
        index.crowded.retain(|folder| root.is_dir(folder));
        let (room, patience) = (index.allowance(self.limits, source).files, 10 * self.limits.files.max(1000));
        let scan = Scan { root, index, activity: &self.activity, is_hidden: context.is_hidden, room, patience };
        let findings = scan.run(starts);
        index.crowded.extend(findings.crowded);
        findings.suspects
    }
}
