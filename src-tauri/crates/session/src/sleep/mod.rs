//! Kernels save their variables, end, and wake again.

mod idle;
mod memory;
mod progress;
mod recovery;
mod report;
mod saving;
mod waking;

use std::{sync::LazyLock, time::Duration};

use assay_protocol::{Error, Language, Result, SnapshotId};
pub use idle::{at_quit, saves_at_quit, when_idle};
pub use recovery::{choose_snapshot, keep_present_variables, refresh_offers};
pub use report::{Report, fate};
pub use saving::{fall_asleep, keep_old_kernel, loss_news};
pub use waking::wake;

use crate::{briefing, live::SessionGuard, queue::Ticket};

/// A checkpoint follows a cell that took longer, and an idle time of this length.
static CHECKPOINT_AFTER: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = std::env::var("ASSAY_CHECKPOINT_AFTER_S").ok().and_then(|text| text.parse().ok());
    Duration::from_secs(seconds.unwrap_or(600))
});

/// A kernel's variables at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Checkpoint {
    /// There was no kernel, awake or asleep.
    Empty,
    /// A snapshot's id. It is kept until it is released.
    Saved(SnapshotId),
    /// It was not made, for this reason.
    Missed(String),
}

/// Starts no kernel, and saves nothing again if no cell has run since the last snapshot. It waits its turn among the
/// cells, and gives up if the save would take longer than `patience`.
pub async fn checkpoint(guard: &SessionGuard, language: Language, patience: Option<Duration>) -> Result<Checkpoint> {
    let (agent, store) = (&guard.agent, &guard.shared.store);
    if !agent.kernels.can_sleep(guard) {
        return Ok(Checkpoint::Missed("Only the main agent's variables are saved.".to_owned()));
    }
    let is_in_use = agent.kernels.current(language).is_some() || agent.queue.has(language);
    let ticket = is_in_use.then(|| agent.queue.pause(language));
    let saved = match &ticket {
        Some(ticket) => in_turn(ticket, save_if_awake(guard, language, patience)).await,
        None => Ok(None),
    };
    let id = match saved {
        Ok(Some(id)) => Some(id),
        Ok(None) => store.last_snapshot(&guard.id, language)?.filter(|last| last.is_asleep).map(|last| last.id),
        Err(error) => return Ok(Checkpoint::Missed(error.message)),
    };
    id.map_or(Ok(Checkpoint::Empty), |id| store.hold_snapshot(&guard.id, &id).map(|()| Checkpoint::Saved(id)))
}

/// Ends the kernel, and leaves it asleep in this snapshot, or with none. The chain of attempts goes back with it.
pub async fn restore(guard: &SessionGuard, language: Language, snapshot_id: Option<&SnapshotId>) -> Result<()> {
    let ended =
        guard.agent.kernels.replace(guard, language, |store| store.sleep_in(&guard.id, language, snapshot_id))?;
    ended.await;
    sweep(guard);
    let restored = guard.shared.store.last_snapshot(&guard.id, language)?;
    if let Some(news) = restored.and_then(|snapshot| loss_news(language, &snapshot.provenance.unsaved)) {
        guard.shared.store.add_kernel_note(&guard.id, language, &news)?;
    }
    keep_lineage(guard, language)
}

/// Gives another session a snapshot of its own that shares this one's data, and returns its id. It must be released too.
pub fn share(from: &SessionGuard, snapshot_id: &SnapshotId, to: &SessionGuard) -> Result<SnapshotId> {
    from.shared.store.share_snapshot(&from.id, snapshot_id, &to.id)
}

/// Undoes one `checkpoint` or `share`: the snapshot can be pruned once nothing else needs it.
pub fn release(guard: &SessionGuard, snapshot_id: &SnapshotId) -> Result<()> {
    guard.shared.store.release_snapshot(&guard.id, snapshot_id).inspect(|()| sweep(guard))
}

/// For the cell at the head of the queue, when it has ended. The checkpoint comes before the next cell.
pub fn after_cell(guard: &SessionGuard, language: Language, took: Duration) {
    if took <= *CHECKPOINT_AFTER || !saves_at_quit(guard) || guard.agent.closing.is_cancelled() {
        return;
    }
    let (ticket, owner) = (guard.agent.queue.pause_next(language), guard.clone());
    guard.shared.tasks.spawn(async move {
        let saved = in_turn(&ticket, save_if_awake(&owner, language, None)).await;
        if let Some(generation) = owner.agent.kernels.current(language) {
            let notice = saved.err().map(|error| format!("No checkpoint follows the long cell. {}", error.message));
            generation.set_notice(&owner, notice);
        }
    });
}

/// Does `work` when the cells ahead have run. An interrupt or a stop gives it up.
pub async fn in_turn<T>(ticket: &Ticket, work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = if ticket.wait().await { ticket.place.withdrawn.run_until_cancelled(work).await } else { None };
    done.unwrap_or_else(|| Err(Error::unavailable("The save was interrupted.")))
}

/// So that the model is not told that the variables which have come back are gone.
pub fn keep_lineage(guard: &SessionGuard, language: Language) -> Result<()> {
    let Some(last) = guard.shared.store.last_snapshot(&guard.id, language)? else { return Ok(()) };
    briefing::amend(guard, |told| {
        told.generations.entry(language).and_modify(|lineage| *lineage = last.provenance.lineage);
    })
}

/// Frees, in the background, the data that no snapshot needs.
pub fn sweep(guard: &SessionGuard) {
    let shared = guard.shared.clone();
    guard.shared.tasks.spawn_blocking(move || shared.store.sweep_chunks());
}

async fn save_if_awake(
    guard: &SessionGuard,
    language: Language,
    patience: Option<Duration>,
) -> Result<Option<SnapshotId>> {
    let Some(generation) = guard.agent.kernels.current(language) else { return Ok(None) };
    let Ok(kernel) = generation.started().await else { return Ok(None) };
    let _turn = generation.turn.lock().await;
    if !generation.is_usable() || would_erase(guard, &generation, &kernel).await? {
        return Ok(None);
    }
    saving::within(guard, &generation, &kernel, patience).await.map(|kept| Some(kept.id))
}

/// Whether saving it would put nothing in the place of an earlier kernel's snapshot, which can still be recovered.
async fn would_erase(
    guard: &SessionGuard,
    generation: &crate::generation::Generation,
    kernel: &assay_kernel::Kernel,
) -> Result<bool> {
    let last = guard.shared.store.last_snapshot(&guard.id, generation.language)?;
    let is_earlier = last.is_some_and(|last| last.provenance.lineage != *generation.lineage.lock());
    Ok(is_earlier && kernel.weigh().await?.is_empty)
}
