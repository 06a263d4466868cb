//! An agent's kernels: for each language, at most one generation.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
};

use assay_protocol::{Error, EventKind, GenerationId, Kernel, KernelState, Language, Result};
use assay_store::{Store, snapshots::LastSnapshot};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    generation::Generation,
    live::{LiveSession, SessionGuard},
    sleep::{Report, sweep},
};

const LEFT_BEHIND: &str = "The variables were saved in another environment. They can be recovered.";

#[derive(Default)]
pub struct Kernels {
    /// Status events are sent, and snapshots recorded, under this lock, so the last event tells the present state.
    slots: Mutex<BTreeMap<Language, Slot>>,
    /// Skips the latest save or wake.
    transfers: Mutex<BTreeMap<Language, CancellationToken>>,
}

#[derive(Default)]
struct Slot {
    generation: Option<Arc<Generation>>,
    error: Option<String>,
    /// The next cell gets a new generation.
    is_retired: bool,
}

impl Kernels {
    /// The generation for the next cell. A new one has an id and no process: the caller must `launch` it.
    pub fn reserve(&self, guard: &SessionGuard, language: Language) -> Result<Arc<Generation>> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(language).or_default();
        let present = slot.generation.clone().filter(|generation| generation.is_usable());
        if let Some(generation) = present.as_ref().filter(|it| !slot.is_retired && it.sandbox_fits(guard)) {
            return Ok(generation.clone());
        }
        let row = guard.row()?;
        let predecessor = present.clone().filter(|old| self.can_sleep(guard) && old.env == row.env(language));
        let generation = Generation::new(guard, language, predecessor.clone())?;
        match (present, predecessor) {
            (_, Some(old)) => generation.take_place_of(&old),
            (Some(old), None) => old.cancel(),
            (None, None) => generation.descend_from(self.last_snapshot(guard, language).as_ref()),
        }
        *slot = Slot { generation: Some(generation.clone()), ..Slot::default() };
        Ok(generation)
    }

    /// Only Python's worker compiles.
    pub fn prepare(&self, language: Language, code: &str) {
        if let Some(kernel) = self.current(language).filter(|_| language == Language::Python).and_then(|it| it.kernel())
        {
            kernel.prepare(code);
        }
    }

    pub fn retire(&self, language: Language) {
        self.slots.lock().entry(language).or_default().is_retired = true;
    }

    /// Gives the slot back to a kernel that could not hand its variables over. The next cell tries again.
    pub fn reinstate(&self, guard: &SessionGuard, old: Arc<Generation>) {
        let language = old.language;
        self.slots.lock().insert(language, Slot { generation: Some(old), error: None, is_retired: true });
        self.announce(guard, language);
    }

    pub fn current(&self, language: Language) -> Option<Arc<Generation>> {
        self.slots.lock().get(&language)?.generation.clone()
    }

    pub fn generation_ids(&self) -> BTreeMap<Language, GenerationId> {
        let slots = self.slots.lock();
        slots.iter().filter_map(|(language, slot)| Some((*language, slot.generation.as_ref()?.id.clone()))).collect()
    }

    /// For each language that has variables, awake or asleep, an id that lasts as long as they do.
    pub fn lineages(&self, live: &LiveSession) -> BTreeMap<Language, GenerationId> {
        let lineage = |language| match self.current(language) {
            Some(generation) => Some(generation.lineage.lock().clone()),
            None => self.last_snapshot(live, language).filter(|last| last.is_asleep).map(|it| it.provenance.lineage),
        };
        Language::ALL.into_iter().filter_map(|language| Some((language, lineage(language)?))).collect()
    }

    /// Only the root agent's do.
    pub fn can_sleep(&self, live: &LiveSession) -> bool {
        std::ptr::eq(self, &live.root.kernels)
    }

    pub fn status(&self, live: &LiveSession, language: Language) -> Kernel {
        self.describe(live, self.slots.lock().get(&language), language, true)
    }

    pub fn announce(&self, guard: &SessionGuard, language: Language) {
        self.announce_after(guard, language, || {});
    }

    /// Nobody who is woken by `change` can send a status, or read one, before this one is out.
    pub fn announce_after(&self, guard: &SessionGuard, language: Language, change: impl FnOnce()) {
        let slots = self.slots.lock();
        change();
        guard.emit(EventKind::KernelStatus(self.describe(guard, slots.get(&language), language, false)));
    }

    pub fn set_busy(&self, guard: &SessionGuard, generation: &Generation, is_busy: bool) {
        self.announce_after(guard, generation.language, || generation.is_busy.store(is_busy, Ordering::Relaxed));
    }

    pub fn vacate(&self, guard: &SessionGuard, ended: &Generation, error: Option<String>) {
        let mut slots = self.slots.lock();
        let slot = slots.entry(ended.language).or_default();
        if slot.generation.as_ref().is_some_and(|current| current.id == ended.id) {
            *slot = Slot { error, ..Slot::default() };
            guard.emit(EventKind::KernelStatus(self.describe(guard, Some(slot), ended.language, false)));
        }
    }

    /// For a change to the stored snapshots, which must not undo a stop that came first.
    pub fn unless_stopped<T>(&self, generation: &Generation, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let _slots = self.slots.lock();
        if generation.stop.is_cancelled() { Err(Error::unavailable("The kernel was stopped.")) } else { change() }
    }

    pub fn begin_transfer(&self, language: Language) -> CancellationToken {
        let skip = CancellationToken::new();
        self.transfers.lock().insert(language, skip.clone());
        skip
    }

    pub fn skip_transfer(&self, language: Language) {
        self.transfers.lock().get(&language).inspect(|skip| skip.cancel());
    }

    /// Takes effect at once: a cell that comes after this gets a new, empty kernel. The future is the end of the process.
    /// If the store cannot forget the saved variables, the process still ends, and this is an error.
    pub fn stop(&self, guard: &SessionGuard, language: Language) -> Result<impl Future<Output = ()> + use<>> {
        guard.agent.queue.withdraw(|place| place.language == language);
        let slots = self.slots.lock();
        let generation = slots.get(&language).and_then(|slot| slot.generation.as_deref());
        let forgotten = self.forget_own_snapshot(guard, language, generation);
        let ended = self.dismiss(guard, language, slots, matches!(forgotten, Ok(true)));
        forgotten.map(|_| ended).map_err(|error| Error {
            message: format!("The saved {language} variables could not be cleared. {}", error.message),
            ..error
        })
    }

    /// Tells whether there was one. What an earlier kernel left stays on offer.
    fn forget_own_snapshot(
        &self,
        guard: &SessionGuard,
        language: Language,
        generation: Option<&Generation>,
    ) -> Result<bool> {
        let store = &guard.shared.store;
        let last = if self.can_sleep(guard) { store.last_snapshot(&guard.id, language)? } else { None };
        let is_own = last.is_some_and(|last| {
            last.is_asleep || generation.is_some_and(|it| *it.lineage.lock() == last.provenance.lineage)
        });
        if is_own {
            store.sleep_in(&guard.id, language, None)?;
            sweep(guard);
        }
        Ok(is_own)
    }

    /// For a change of environment. Like `stop`, but leaves the queue alone, and the snapshot to be recovered.
    pub fn end(&self, guard: &SessionGuard, language: Language) -> impl Future<Output = ()> + use<> {
        let slots = self.slots.lock();
        let had_snapshot = self.last_snapshot(guard, language).is_some()
            && guard.shared.store.set_asleep(&guard.id, language, false, Some(LEFT_BEHIND)).is_ok();
        self.dismiss(guard, language, slots, had_snapshot)
    }

    /// Ends the process only if `change`, which says what the kernel sleeps in, succeeds.
    pub fn replace<F: FnOnce(&Store) -> Result<()>>(
        &self,
        guard: &SessionGuard,
        language: Language,
        change: F,
    ) -> Result<impl Future<Output = ()> + use<F>> {
        let slots = self.slots.lock();
        change(&guard.shared.store)?;
        Ok(self.dismiss(guard, language, slots, true))
    }

    fn dismiss(
        &self,
        guard: &SessionGuard,
        language: Language,
        mut slots: parking_lot::MutexGuard<'_, BTreeMap<Language, Slot>>,
        is_news: bool,
    ) -> impl Future<Output = ()> + use<> {
        let slot = slots.entry(language).or_default();
        let generation = slot.generation.clone().inspect(|generation| generation.cancel());
        if is_news {
            slot.error = None;
        }
        drop(slots);
        match &generation {
            // One that was only reserved ends through its supervisor like any other.
            Some(generation) => generation.launch(guard),
            None if is_news => self.announce(guard, language),
            None => {}
        }
        async move {
            if let Some(generation) = generation {
                generation.ended().await;
            }
        }
    }

    fn last_snapshot(&self, live: &LiveSession, language: Language) -> Option<LastSnapshot> {
        self.can_sleep(live).then(|| live.shared.store.last_snapshot(&live.id, language).ok().flatten()).flatten()
    }

    /// Only a kernel with no process is looked up in the store, so a cell's events never are.
    fn describe(&self, live: &LiveSession, slot: Option<&Slot>, language: Language, with_packages: bool) -> Kernel {
        let generation = slot.and_then(|slot| slot.generation.as_ref());
        let environment = generation.and_then(|generation| generation.environment(with_packages));
        let last = if generation.is_none() { self.last_snapshot(live, language) } else { None };
        let state = match generation {
            None if last.as_ref().is_some_and(|last| last.is_asleep) => KernelState::Asleep,
            None => KernelState::None,
            Some(_) if environment.is_none() => KernelState::Starting,
            Some(generation) if generation.is_busy.load(Ordering::Relaxed) => KernelState::Busy,
            Some(_) => KernelState::Running,
        };
        let report = match generation {
            Some(generation) => generation.report.lock().clone(),
            None if self.can_sleep(live) => Report::stored(live, language, last.as_ref()),
            None => Report::default(),
        };
        Kernel {
            language,
            state,
            generation_id: generation.map(|generation| generation.id.clone()),
            environment,
            sandbox: generation.and_then(|it| it.kernel()).map_or("none", |kernel| kernel.sandbox()).to_owned(),
            unsaved: report.unsaved(),
            unsaved_entries: report.unsaved_entries(),
            snapshot: report.snapshot,
            notice: report.notice,
            recoverable: report.recoverable,
            offers_sleep: report.offers_sleep && state == KernelState::Running,
            error: slot.and_then(|slot| slot.error.clone()),
        }
    }
}
