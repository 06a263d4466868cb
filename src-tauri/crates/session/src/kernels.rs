//! An agent's kernels: for each language, at most one generation.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
};

use assay_protocol::{EventKind, Kernel, KernelState, Language, Result};
use parking_lot::Mutex;

use crate::{generation::Generation, live::Claim};

#[derive(Default)]
pub struct Kernels {
    /// Status events are sent under this lock, so the last one always tells the present state.
    slots: Mutex<BTreeMap<Language, Slot>>,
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
    pub fn reserve(&self, claim: &Claim, language: Language) -> Result<Arc<Generation>> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(language).or_default();
        if let Some(generation) = slot.generation.as_ref().filter(|generation| generation.is_usable()) {
            if !slot.is_retired && generation.sandbox_fits(claim) {
                return Ok(generation.clone());
            }
            generation.stop.cancel();
        }
        let generation = Generation::new(claim, language)?;
        *slot = Slot { generation: Some(generation.clone()), ..Slot::default() };
        Ok(generation)
    }

    pub fn retire(&self, language: Language) {
        self.slots.lock().entry(language).or_default().is_retired = true;
    }

    pub fn current(&self, language: Language) -> Option<Arc<Generation>> {
        self.slots.lock().get(&language)?.generation.clone()
    }

    pub fn generation_ids(&self) -> BTreeMap<Language, String> {
        let slots = self.slots.lock();
        slots.iter().filter_map(|(language, slot)| Some((*language, slot.generation.as_ref()?.id.clone()))).collect()
    }

    pub fn status(&self, language: Language) -> Kernel {
        status(self.slots.lock().get(&language), language, true)
    }

    pub fn announce(&self, claim: &Claim, language: Language) {
        self.announce_after(claim, language, || {});
    }

    /// Nobody who is woken by `change` can send a status, or read one, before this one is out.
    pub fn announce_after(&self, claim: &Claim, language: Language, change: impl FnOnce()) {
        let slots = self.slots.lock();
        change();
        claim.emit(EventKind::KernelStatus(status(slots.get(&language), language, false)));
    }

    pub fn set_busy(&self, claim: &Claim, generation: &Generation, is_busy: bool) {
        self.announce_after(claim, generation.language, || generation.is_busy.store(is_busy, Ordering::Relaxed));
    }

    pub fn vacate(&self, claim: &Claim, ended: &Generation, error: Option<String>) {
        let mut slots = self.slots.lock();
        let slot = slots.entry(ended.language).or_default();
        if slot.generation.as_ref().is_some_and(|current| current.id == ended.id) {
            *slot = Slot { error, ..Slot::default() };
            claim.emit(EventKind::KernelStatus(status(Some(slot), ended.language, false)));
        }
    }

    /// Takes effect at once: a cell that comes after this gets a new kernel. The future is the end of the process.
    pub fn stop(&self, claim: &Claim, language: Language) -> impl Future<Output = ()> + use<> {
        claim.desk.queue.withdraw(|place| place.language == language);
        self.end(claim, language)
    }

    /// Like `stop`, but leaves the queue alone.
    pub fn end(&self, claim: &Claim, language: Language) -> impl Future<Output = ()> + use<> {
        let generation = self.current(language).inspect(|generation| {
            generation.stop.cancel();
            // One that was only reserved ends through its supervisor like any other.
            generation.launch(claim);
        });
        async move {
            if let Some(generation) = generation {
                generation.ended().await;
            }
        }
    }
}

fn status(slot: Option<&Slot>, language: Language, with_packages: bool) -> Kernel {
    let generation = slot.and_then(|slot| slot.generation.as_ref());
    let environment = generation.and_then(|generation| generation.environment(with_packages));
    let state = match generation {
        None => KernelState::None,
        Some(_) if environment.is_none() => KernelState::Starting,
        Some(generation) if generation.is_busy.load(Ordering::Relaxed) => KernelState::Busy,
        Some(_) => KernelState::Running,
    };
    Kernel {
        language,
        state,
        generation_id: generation.map(|generation| generation.id.clone()),
        environment,
        sandbox: generation.and_then(|it| it.kernel()).map_or("none", |kernel| kernel.sandbox()).to_owned(),
        unsaved: Vec::new(),
        unsaved_entries: Vec::new(),
        snapshot: None,
        notice: None,
        error: slot.and_then(|slot| slot.error.clone()),
    }
}
