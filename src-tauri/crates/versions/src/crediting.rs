//! Stores the changes that were made while a cell or a tool call ran, each under whoever the evidence points to.

use std::{sync::Arc, time::SystemTime};

use assay_protocol::{ArtifactSource, Result};
use assay_store::Author;
use cap_std::fs::Dir;

use super::{
    Actor, KernelFiles, RecordingContext, Tracker,
    attribution::{Change, Claim, Touched, Written},
    evidence::Evidence,
    index::Index,
    inputs::was_read_before_change,
    recording::Recording,
    stamp,
};

/// How often, during one cell, another program's saves of one file are kept at once. Its last save always is.
const MOST_KEPT_MEANWHILE: u32 = 10;

/// The changes that an ending actor takes with it, by its claim to them.
#[derive(Default)]
struct Shares {
    certain: Written,
    likely: Written,
    possible: Written,
    excluded: Written,
}

impl Tracker {
    pub fn end(&self, context: &RecordingContext, actor: &Arc<Actor>) -> Result<()> {
        let ended = self.work(context, |root, index| {
            actor.kernel.iter().filter(|it| it.may_have_other_files_open()).for_each(|it| it.list_open_files());
            self.catch_up(context, root, index)?;
            let mut activity = self.activity.lock();
            let Some(at) = activity.running.iter().position(|(it, _)| Arc::ptr_eq(it, actor)) else { return Ok(()) };
            let (_, mut touched) = activity.running.remove(at);
            add_unheard_changes(actor, &mut touched, index);
            let shares = self.divide(root, index, actor, &mut touched, &mut activity.running);
            drop(activity);
            let evidence = actor.kernel.as_ref().map(|kernel| kernel.end_cell()).unwrap_or_default();
            self.store_shares(context, root, index, (actor, &touched, &evidence), shares)
        });
        let mut activity = self.activity.lock();
        if let Some(at) = activity.running.iter().position(|(it, _)| Arc::ptr_eq(it, actor)) {
            activity.running.remove(at);
            actor.kernel.iter().for_each(|kernel| drop(kernel.end_cell()));
        }
        ended
    }

    /// The files that another program has finished saving while the running actors are known not to have touched them.
    pub fn saved_by_others(&self) -> Vec<String> {
        let activity = self.activity.lock();
        let Some((_, first)) = activity.running.first() else { return Vec::new() };
        let is_due = |path: &&String| {
            first.written.contains_key(*path)
                && !first.unclosed.contains(*path)
                && first.kept_meanwhile.get(*path).is_none_or(|count| *count < MOST_KEPT_MEANWHILE)
        };
        let due = first.finished_writes.keys().filter(is_due);
        due.filter(|path| self.excludes_all(&activity.running, path)).cloned().collect()
    }

    /// Keeps those files now, so that a cell which goes on to overwrite one does not destroy the only copy.
    pub fn record_saved_by_others(&self, context: &RecordingContext) -> Result<()> {
        self.work(context, |root, index| {
            let saved = self.saved_by_others();
            self.store_reads_before_change(context, root, index, &saved)?;
            let mut activity = self.activity.lock();
            for (_, touched) in &mut activity.running {
                saved.iter().for_each(|path| *touched.kept_meanwhile.entry(path.clone()).or_default() += 1);
            }
            saved.iter().for_each(|path| activity.forget_writes(path));
            activity.disown(|path| saved.binary_search_by(|it| it.as_str().cmp(path)).is_ok());
            drop(activity);
            // A kernel may begin to overwrite the file while it is being copied.
            let is_still_foreign = |path: &str| {
                let mut activity = self.activity.lock();
                activity.drain();
                self.excludes_all(&activity.running, path)
            };
            let author = &Author::from(ArtifactSource::Found);
            let written = saved.iter().map(|path| (path.clone(), true)).collect();
            let stored =
                Recording { tracker: self, context, root, index, author }.run_if(&[], written, &is_still_foreign);
            let mut activity = self.activity.lock();
            saved.iter().for_each(|path| activity.hear(path, super::sys::Sign::MaybeChanged));
            activity.running.iter_mut().for_each(|(_, touched)| touched.opened.retain(|path, _| !saved.contains(path)));
            stored
        })
    }

    /// For files that are kept while actors run: takes from `changed` those that one of them has changed so far.
    pub(super) fn store_changes_of_running(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        changed: &mut Vec<String>,
    ) -> Result<()> {
        let mut steps = Vec::new();
        for (actor, touched) in &mut self.activity.lock().running {
            actor.kernel.iter().for_each(|kernel| drop(kernel.collect()));
            for (wanted, is_unsure) in [(Claim::Certain, false), (Claim::Likely, true)] {
                let has_claim = |path: &mut String| {
                    let change = Change { path, modified: modified(root, path), was_there: &|path| index.has(path) };
                    actor.claim(self.root(), touched, &change) == wanted
                };
                let own: Vec<String> = changed.extract_if(.., has_claim).collect();
                let was_read = |path: &&String| {
                    let is_read = |kernel: &Arc<KernelFiles>| {
                        kernel.current().evidence.paths.get(*path).is_some_and(|known| known.read_at.is_some())
                    };
                    actor.kernel.as_ref().is_some_and(is_read)
                };
                let mut reads: Vec<String> = own.iter().filter(was_read).cloned().collect();
                reads.retain(|path| !touched.stored_reads.contains(path));
                // What it reads of these from now on is its own output.
                touched.stored_reads.extend(own.iter().cloned());
                let written: Written = own.into_iter().map(|path| (path, false)).collect();
                steps.push((Author { is_unsure, ..actor.author.clone() }, reads, written));
            }
        }
        steps.into_iter().try_for_each(|(author, reads, written)| {
            Recording { tracker: self, context, root, index, author: &author }.run(&reads, written)
        })
    }

    /// A cell that has read one of these files read the version that is about to be replaced.
    pub(super) fn store_reads_before_change(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &Index,
        changed: &[String],
    ) -> Result<()> {
        let mut reads = Vec::new();
        for (actor, touched) in &mut self.activity.lock().running {
            let Some(state) = actor.kernel.as_ref().map(|kernel| kernel.collect()) else { continue };
            let was_read = |path: &&String| {
                index.files.contains_key(*path) && was_read_before_change(root, touched, &state.evidence, path)
            };
            let mut early: Vec<String> = changed.iter().filter(was_read).cloned().collect();
            early.retain(|path| touched.stored_reads.insert(path.clone()));
            reads.push((actor.author.clone(), early));
        }
        for (author, early) in reads.into_iter().filter(|(_, early)| !early.is_empty()) {
            context.store.record_files(context.session_id, &author, &early, Vec::new())?;
        }
        Ok(())
    }

    fn excludes_all(&self, running: &[(Arc<Actor>, Touched)], path: &str) -> bool {
        // With the earliest of times, a file in a folder that a kernel renamed is never taken for someone else's.
        let change = Change { path, modified: Some(SystemTime::UNIX_EPOCH), was_there: &|_| true };
        running.iter().all(|(actor, touched)| {
            let is_complete = actor.kernel.as_ref().is_none_or(|kernel| kernel.collect().evidence.is_complete);
            is_complete && actor.claim(self.root(), touched, &change) == Claim::Excluded
        })
    }

    /// A change stays with an actor that is still running if that has the better claim. A tie goes to the first to end.
    fn divide(
        &self,
        root: &Dir,
        index: &Index,
        actor: &Actor,
        touched: &mut Touched,
        others: &mut [(Arc<Actor>, Touched)],
    ) -> Shares {
        let actors = others.iter().map(|(other, _)| &**other).chain([actor]);
        actors.filter_map(|it| it.kernel.as_ref()).for_each(|kernel| drop(kernel.collect()));
        let mut shares = Shares::default();
        for (path, is_sure) in &touched.written {
            let change = Change { path, modified: modified(root, path), was_there: &|path| index.has(path) };
            let claim = actor.claim(self.root(), touched, &change);
            let is_outranked = others.iter().any(|(other, theirs)| {
                let rank = |actor: &Actor, claim| (claim, actor.naming_score(self.root(), path), actor.code.is_some());
                let their_claim = other.claim(self.root(), theirs, &change);
                theirs.written.contains_key(path)
                    && their_claim > Claim::Excluded
                    && rank(other, their_claim) > rank(actor, claim)
            });
            if is_outranked {
                continue;
            }
            others.iter_mut().for_each(|(_, theirs)| _ = theirs.written.remove(path));
            let share = match claim {
                Claim::Certain => &mut shares.certain,
                Claim::Likely => &mut shares.likely,
                Claim::Possible => &mut shares.possible,
                Claim::Excluded => &mut shares.excluded,
            };
            share.insert(path.clone(), *is_sure);
        }
        // A write through one name of a file with hard links changes it under the others too.
        let stamp_of = |path: &str| root.symlink_metadata(path).ok().map(|file| stamp::of(&file));
        let own: Vec<String> = index.aliased.iter().filter(|it| shares.certain.contains_key(*it)).cloned().collect();
        for own_stamp in own.iter().filter_map(|path| stamp_of(path)) {
            let is_alias = |path: &&String| stamp_of(path).is_some_and(|stamp| stamp::is_same(&stamp, &own_stamp));
            for alias in index.aliased.iter().filter(is_alias) {
                shares.excluded.remove(alias);
                shares.possible.remove(alias);
                shares.certain.entry(alias.clone()).or_default();
            }
        }
        for (other, theirs) in others {
            // Both may have read it, so only a cell that does not name it at all gives way.
            let gives_way = |one: &Actor, to: &Actor, path: &str| {
                one.naming_score(self.root(), path) == 0 && to.naming_score(self.root(), path) > 0
            };
            touched.opened.retain(|path, _| !theirs.opened.contains_key(path) || !gives_way(actor, other, path));
            theirs.opened.retain(|path, _| !touched.opened.contains_key(path) || !gives_way(other, actor, path));
        }
        shares
    }

    /// The order matters: a read is of the version that is present when it is stored.
    fn store_shares(
        &self,
        context: &RecordingContext,
        root: &Dir,
        index: &mut Index,
        (actor, touched, evidence): (&Actor, &Touched, &Evidence),
        Shares { certain, likely, possible, excluded }: Shares,
    ) -> Result<()> {
        let is_foreign = |path: &str| excluded.contains_key(path) || possible.contains_key(path);
        let reads = self.reads(root, index, (actor, touched, evidence), &is_foreign);
        let is_read_after_change = |path: &String| {
            let is_read_before =
                index.files.contains_key(path) && was_read_before_change(root, touched, evidence, path);
            reads.contains(path) && !is_read_before
        };
        let split = |share: Written| share.into_iter().partition::<Written, _>(|(path, _)| is_read_after_change(path));
        let (excluded_first, excluded_last) = split(excluded);
        let (possible_first, possible_last) = split(possible);

        let found = Author::from(ArtifactSource::Found);
        let suspected = Author { turn_id: actor.author.turn_id.clone(), is_unsure: true, ..found.clone() };
        let unsure = Author { is_unsure: true, ..actor.author.clone() };
        let reads: Vec<String> = reads.into_iter().collect();
        // The store recognises a rename by a deletion that is followed by the same content.
        let (likely_deleted, likely) = likely.into_iter().partition(|(path, _)| modified(root, path).is_none());
        let steps: [(&Author, &[String], Written); 8] = [
            (&found, &[], excluded_first),
            (&suspected, &[], possible_first),
            (&actor.author, &reads, Written::new()),
            (&unsure, &[], likely_deleted),
            (&actor.author, &[], certain),
            (&unsure, &[], likely),
            (&found, &[], excluded_last),
            (&suspected, &[], possible_last),
        ];
        for (author, reads, written) in steps {
            Recording { tracker: self, context, root, index, author }.run(reads, written)?;
        }
        Ok(())
    }
}

/// Adds the changes that raise no event: writes through a memory map, and new permissions of a folder.
fn add_unheard_changes(actor: &Actor, touched: &mut Touched, index: &mut Index) {
    let Some(kernel) = &actor.kernel else { return };
    let mut state = kernel.collect();
    // Reading every mapped file again takes time, so it is done only for a turn, and when a map is closed.
    state.is_flushed = actor.author.turn_id.is_some();
    for (path, file) in touched.open_at_start.iter().chain(&state.open) {
        if index.files.contains_key(path) {
            touched.written.entry(path.clone()).or_default();
            if file.is_mapped && (state.is_flushed || !state.open.get(path).is_some_and(|now| now.is_mapped)) {
                index.distrust(path);
            }
        }
    }
    for (path, _) in state.evidence.paths.iter().filter(|(_, known)| known.is_changed()) {
        if index.has(path) {
            touched.written.entry(path.clone()).or_default();
        }
    }
}

pub(super) fn modified(root: &Dir, path: &str) -> Option<SystemTime> {
    let file = root.symlink_metadata(path).ok()?;
    Some(file.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std()))
}
