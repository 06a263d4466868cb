//! Stores what changed while no cell ran. Most of that is the user's, but a turn's work can outlast its cells: in the
//! background, in files that its kernel keeps open, and in a cell that a crash cut short.

use std::{
    collections::BTreeMap,
    fs,
    io::Read,
    sync::{Arc, Weak},
    time::Duration,
};

use assay_protocol::{ArtifactSource, Result, TurnId};
use assay_store::{AbandonedCell, Author};
use cap_std::fs::Dir;

use super::{
    KernelFiles, RecordingContext, Tracker,
    access_log::{self, Record, access_log_path},
    attribution::Written,
    crediting::modified,
    evidence::Evidence,
    index::Index,
    kernel_files::OpenFiles,
    paths::{self, Roots},
    recording::Recording,
    sys::{self, Sign},
};

/// How long after its last sign of life a crashed cell may have changed a file. It gives one every 100 ms.
const LAST_MOMENTS: Duration = Duration::from_millis(150);
/// A worker whose app has died goes on for a second, in which it may write to the files that it has open.
const WORKER_GRACE: Duration = Duration::from_secs(2);

const SQLITE_SIGNATURE: &[u8; 16] = b"SQLite format 3\0";

/// The turn that a change belongs to, and whether that is in doubt.
type Suspicion = Option<(TurnId, bool)>;

impl Tracker {
    /// Call it when the worker has written out its buffers. It keeps those, and reads its mapped files again.
    pub fn flushed(&self, context: &RecordingContext, kernel: &KernelFiles) -> Result<()> {
        self.work(context, |root, index| {
            let open = kernel.collect().open.clone();
            open.iter().filter(|(_, file)| file.is_mapped).for_each(|(path, _)| index.distrust(path));
            let mut activity = self.activity.lock();
            open.keys().filter(|path| index.has(path)).for_each(|path| activity.hear(path, Sign::MaybeChanged));
            drop(activity);
            self.catch_up(context, root, index)
        })?;
        kernel.current().is_flushed = true;
        Ok(())
    }

    /// Call it just before a kernel is stopped. `is_flushed` says whether it has just written out its buffers.
    pub fn before_kernel_ends(&self, context: &RecordingContext, kernel: &KernelFiles, is_flushed: bool) -> Result<()> {
        let state = kernel.current();
        if state.is_in_cell {
            return Ok(());
        }
        let (open, was_flushed) = (state.open.clone(), state.is_flushed);
        drop(state);
        let context = &even_when_closing(context);
        self.work(context, |root, index| {
            let unread_maps = open.iter().filter(|(_, file)| file.is_mapped && !was_flushed);
            unread_maps.for_each(|(path, _)| index.distrust(path));
            let changed = open.keys().filter(|path| index.has(path)).map(|path| (path.clone(), false)).collect();
            self.record_between_cells(context, root, index, changed)
        })?;
        kernel.current().is_flushed |= is_flushed;
        Ok(())
    }

    /// Closing a file can change it: SQLite moves its log into the database, for example. Such a change belongs to
    /// the turn that last wrote to the file, unless it may hold what one of the user's cells left in a buffer.
    pub fn after_kernel_ended(&self, context: &RecordingContext, kernel: &KernelFiles) -> Result<()> {
        let mut state = kernel.current();
        if state.is_in_cell {
            return Ok(());
        }
        let (open, is_flushed) = (std::mem::take(&mut state.open), state.is_flushed);
        drop(state);
        let context = &even_when_closing(context);
        self.work(context, |root, index| {
            let mut groups = BTreeMap::<Suspicion, Written>::new();
            for path in open.keys().filter(|path| index.has(path)) {
                let turn_id = context.store.last_turn_to_change(context.session_id, &paths::database_files(path))?;
                let suspicion = turn_id.filter(|_| is_flushed).map(|turn_id| (turn_id, false));
                groups.entry(suspicion).or_default().insert(path.clone(), false);
            }
            self.record_groups(context, root, index, groups)
        })
    }

    /// The open files whose copy may lack what closing them would add. A map or a database is whole at any time.
    pub fn unfinished_files(&self) -> Vec<String> {
        let open: OpenFiles = self.live_kernels().iter().flat_map(|kernel| kernel.current().open.clone()).collect();
        let is_database = |path: &str| {
            let mut start = [0; SQLITE_SIGNATURE.len()];
            let _own_read = self.begin_own_read(path);
            let file = self.open_root().ok().and_then(|root| sys::open(&root, paths::database_of(path)).ok());
            file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && start == *SQLITE_SIGNATURE
        };
        open.into_iter().filter(|(path, file)| !file.is_mapped && !is_database(path)).map(|(path, _)| path).collect()
    }

    /// The files that a kernel which is still running has open for writing.
    pub(super) fn open_in_kernels(&self) -> OpenFiles {
        let kernels = self.live_kernels();
        kernels.iter().for_each(|kernel| kernel.list_open_files());
        kernels.iter().flat_map(|kernel| kernel.current().open.clone()).collect()
    }

    fn live_kernels(&self) -> Vec<Arc<KernelFiles>> {
        self.kernels.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn record_groups(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        groups: BTreeMap<Suspicion, Written>,
    ) -> Result<()> {
        groups.into_iter().try_for_each(|(suspicion, written)| {
            Recording { tracker: self, context, root, index, author: &found_in(suspicion) }.run(&[], written)
        })
    }

    pub(super) fn record_between_cells(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        mut changed: Written,
    ) -> Result<()> {
        while let Some(cell) = index.abandoned.last().cloned() {
            self.record_abandoned(context, root, index, &cell, &mut changed)?;
            index.abandoned.pop();
        }
        if changed.is_empty() {
            return Ok(());
        }
        let kernels = self.live_kernels();
        kernels.iter().for_each(|kernel| drop(kernel.collect()));
        let mut groups = BTreeMap::<Suspicion, Written>::new();
        for (path, is_sure) in changed {
            let mut suspicion = kernels.iter().find_map(|kernel| suspect_kernel(kernel, root, index, &path));
            // Someone has closed a database, and so moved what a turn wrote to its log into it. A crash does that.
            let files = paths::database_files(&path);
            if suspicion.is_none() && files.iter().skip(1).any(|log| index.has(log) && !root.exists(log)) {
                suspicion =
                    context.store.last_turn_to_change(context.session_id, &files)?.map(|turn_id| (turn_id, true));
            }
            groups.entry(suspicion).or_default().insert(path, is_sure);
        }
        self.record_groups(context, root, index, groups)
    }

    /// Takes from `changed` what the cell did, or may have done, before the app was killed.
    fn record_abandoned(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        cell: &AbandonedCell,
        changed: &mut Written,
    ) -> Result<()> {
        let log = access_log_path(&context.store.layout().cache(&cell.project_id), &cell.generation_id);
        let (records, last_alive) = access_log::read_abandoned(&log).unzip();
        let (roots, mut evidence) = (Roots::new(self.root()), Evidence::default());
        for Record { letter, text } in records.unwrap_or_default() {
            evidence.add_record(&roots, &Record { letter: letter.to_ascii_lowercase(), text });
        }
        // A write through a memory map may have left the file's times as they were.
        for (path, _) in evidence.paths.iter().filter(|(_, known)| known.was_open) {
            if index.has(path) {
                index.distrust(path);
                changed.entry(path.clone()).or_default();
            }
        }
        let (mut certain, mut possible) = (Written::new(), Written::new());
        // Folders and links are left out, since it is not known which of them were there before.
        let is_file = |path: &String| root.symlink_metadata(path).map_or(true, |file| file.is_file());
        for (path, is_sure) in changed.iter().filter(|(path, _)| is_file(path)) {
            let modified = modified(root, path);
            let is_by = |grace| modified.zip(last_alive).is_none_or(|(modified, alive)| modified <= alive + grace);
            let was_open = evidence.paths.get(path).is_some_and(|known| known.was_open);
            let has_evidence = evidence.has_changed(path, modified, &|path| index.has(path));
            if has_evidence && is_by(if was_open { WORKER_GRACE } else { LAST_MOMENTS }) {
                certain.insert(path.clone(), *is_sure);
            } else if has_evidence || is_by(WORKER_GRACE) {
                possible.insert(path.clone(), *is_sure);
            }
        }
        // Another cell that ran beside this one may have the evidence for the rest.
        if index.abandoned.len() > 1 {
            possible.clear();
        }
        changed.retain(|path, _| !certain.contains_key(path) && !possible.contains_key(path));
        let (cell_id, turn_id) = (Some(cell.cell_id.clone()), cell.turn_id.clone());
        let author = Author { cell_id, turn_id, ..ArtifactSource::Cell.into() };
        Recording { tracker: self, context, root, index, author: &author }.run(&[], certain)?;
        let author = found_in(cell.turn_id.clone().map(|turn_id| (turn_id, true)));
        Recording { tracker: self, context, root, index, author: &author }.run(&[], possible)?;
        context.store.mark_files_recovered(&cell.cell_id)?;
        let _ = fs::remove_file(log);
        Ok(())
    }
}

/// Whether an idle kernel, whose last cell was a turn's, made this change in the background.
fn suspect_kernel(kernel: &KernelFiles, root: &Dir, index: &Index, path: &str) -> Suspicion {
    let mut state = kernel.current();
    if state.is_in_cell {
        return None;
    }
    let has_evidence = state.evidence.has_changed(path, modified(root, path), &|path| index.has(path));
    if has_evidence {
        state.background.insert(path.to_owned());
        // The next change to it needs evidence of its own.
        state.evidence.paths.remove(path);
    }
    let is_certain = has_evidence && !state.has_older_work;
    let may_have_written = has_evidence || state.open.contains_key(path) || state.background.contains(path);
    Some((state.turn_id.clone().filter(|_| may_have_written)?, !is_certain))
}

/// Kernels are stopped while their session closes, when other copying is given up.
fn even_when_closing<'a>(context: &RecordingContext<'a>) -> RecordingContext<'a> {
    RecordingContext { is_closing: &|| false, ..*context }
}

fn found_in(suspicion: Suspicion) -> Author {
    let is_unsure = suspicion.as_ref().is_some_and(|(_, is_unsure)| *is_unsure);
    Author { turn_id: suspicion.map(|(turn_id, _)| turn_id), is_unsure, ..ArtifactSource::Found.into() }
}
