//! The line in which an agent's cells, and the user's, wait to run one at a time.

use std::{collections::VecDeque, sync::Arc};

use assay_protocol::{Activity, CellId, Language};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Queue {
    /// The first is the one that runs.
    places: Mutex<VecDeque<Arc<Place>>>,
}

pub struct Place {
    pub cell_id: CellId,
    pub language: Language,
    /// It is skipped if a cell ahead of it does not end well, as the cells of a run of the notebook are.
    pub in_run: bool,
    /// Cancelled by the first interrupt. A cell that has not reached its kernel by then never does.
    pub withdrawn: CancellationToken,
    /// Each interrupt, for the kernel.
    pub interrupt: Notify,
    is_first: Notify,
    /// It is withdrawn as soon as anything else wants a turn.
    gives_way: bool,
}

impl Place {
    fn new(cell_id: CellId, language: Language, in_run: bool) -> Self {
        let (withdrawn, interrupt, is_first) = Default::default();
        Self { cell_id, language, in_run, withdrawn, interrupt, is_first, gives_way: false }
    }

    pub fn interrupt(&self) {
        self.withdrawn.cancel();
        self.interrupt.notify_one();
    }
}

/// Leaves the line when dropped.
pub struct Ticket {
    queue: Arc<Queue>,
    pub place: Arc<Place>,
}

impl Queue {
    pub fn join(self: &Arc<Self>, cell_id: CellId, language: Language, in_run: bool) -> Ticket {
        self.enter(&mut self.places.lock(), Place::new(cell_id, language, in_run), usize::MAX)
    }

    /// A turn for a save, between cells.
    pub fn pause(self: &Arc<Self>, language: Language) -> Ticket {
        self.join(CellId::default(), language, false)
    }

    /// Right after the cell that runs.
    pub fn pause_next(self: &Arc<Self>, language: Language) -> Ticket {
        self.enter(&mut self.places.lock(), Place::new(CellId::default(), language, false), 1)
    }

    /// Only if the line is empty, and only until it is not.
    pub fn pause_while_empty(self: &Arc<Self>, language: Language) -> Option<Ticket> {
        let (mut places, place) = (self.places.lock(), Place::new(CellId::default(), language, false));
        places.is_empty().then(|| self.enter(&mut places, Place { gives_way: true, ..place }, 0))
    }

    fn enter(self: &Arc<Self>, places: &mut VecDeque<Arc<Place>>, place: Place, at: usize) -> Ticket {
        let place = Arc::new(place);
        match places.front() {
            None => place.is_first.notify_one(),
            Some(first) if first.gives_way => first.withdrawn.cancel(),
            Some(_) => {}
        }
        places.insert(at.min(places.len()), place.clone());
        Ticket { queue: self.clone(), place }
    }

    pub fn has(&self, language: Language) -> bool {
        self.places.lock().iter().any(|place| place.language == language)
    }

    /// The place of that cell, or by default of the one that runs.
    pub fn find(&self, cell_id: Option<&CellId>) -> Option<Arc<Place>> {
        self.places.lock().iter().find(|place| cell_id.is_none_or(|id| place.cell_id == *id)).cloned()
    }

    pub fn activity(&self, cell_id: &CellId) -> Activity {
        match self.places.lock().iter().position(|place| place.cell_id == *cell_id) {
            None => Activity::Idle,
            Some(0) => Activity::Running,
            Some(_) => Activity::Queued,
        }
    }

    /// Holds back the cells that come after it, while a change to the kernels is looked into.
    pub fn barrier(self: &Arc<Self>) -> Ticket {
        self.join(CellId::default(), Language::default(), false)
    }

    pub fn withdraw_before(&self, barrier: &Ticket, is_meant: impl Fn(&Place) -> bool) {
        let places = self.places.lock();
        let earlier = places.iter().take_while(|place| !Arc::ptr_eq(place, &barrier.place));
        earlier.filter(|place| is_meant(place)).for_each(|place| place.withdrawn.cancel());
    }

    /// Interrupts a cell, and withdraws the cells behind it that would otherwise run on what it left half done.
    /// Behind a cell that had not begun, those are only the rest of its run.
    pub fn interrupt(&self, place: &Arc<Place>) {
        let places = self.places.lock();
        place.interrupt();
        let Some(at) = places.iter().position(|other| Arc::ptr_eq(other, place)) else { return };
        for later in places.iter().skip(at + 1) {
            let is_cell = !later.cell_id.is_empty();
            if is_cell && (at == 0 || (place.in_run && later.in_run)) {
                later.withdrawn.cancel();
            }
        }
    }

    pub fn withdraw(&self, is_meant: impl Fn(&Place) -> bool) {
        self.places.lock().iter().filter(|place| is_meant(place)).for_each(|place| place.withdrawn.cancel());
    }
}

impl Ticket {
    /// False if the cell was withdrawn while it waited.
    pub async fn wait(&self) -> bool {
        self.place.withdrawn.run_until_cancelled(self.place.is_first.notified()).await;
        !self.place.withdrawn.is_cancelled()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut places = self.queue.places.lock();
        let Some(at) = places.iter().position(|place| Arc::ptr_eq(place, &self.place)) else { return };
        places.remove(at);
        if let Some(next) = places.front().filter(|_| at == 0) {
            next.is_first.notify_one();
        }
    }
}
