//! The snapshots that earlier kernels left, and which of them a recovery restores.

use assay_protocol::{Error, Language, Result, SnapshotId};
use assay_store::snapshots::LastSnapshot;

use super::{in_turn, saving::save};
use crate::{generation::Generation, live::SessionGuard, shared::Shared};

/// Puts in a living kernel's status the snapshots that hold other variables than its own.
pub fn refresh_offers(guard: &SessionGuard, generation: &Generation) -> Result<()> {
    let mut offers = guard.shared.store.recoverable_snapshots(&guard.id, generation.language)?;
    offers.retain(|offer| offer.provenance.lineage != *generation.lineage.lock());
    generation.report.lock().recoverable = offers.into_iter().map(|offer| offer.record).collect();
    Ok(())
}

/// The snapshot with this id. Without one, it is the first of: a snapshot whose wake failed and whose interpreter is
/// back, what an earlier kernel left, and this kernel's own checkpoint.
pub async fn choose_snapshot(
    guard: &SessionGuard,
    language: Language,
    id: Option<&SnapshotId>,
) -> Result<LastSnapshot> {
    let store = &guard.shared.store;
    let mut offers = store.recoverable_snapshots(&guard.id, language)?;
    let last = store.last_snapshot(&guard.id, language)?;
    if let Some(id) = id {
        return offers.into_iter().chain(last).find(|offer| offer.id == *id).ok_or_else(|| {
            Error::not_found(format!("The {language} kernel has no snapshot {id:?}. Choose one of its `recoverable`."))
        });
    }
    let own_lineage = guard.agent.kernels.lineages(guard).remove(&language);
    offers.retain(|offer| Some(&offer.provenance.lineage) != own_lineage.as_ref());
    // With no kernel, the last snapshot is what a crash has just left, unless it is itself one that failed to wake.
    let crashed = last.clone().filter(|last| own_lineage.is_none() && !last.wake_failed);
    if crashed.is_none() && offers.iter().any(|offer| offer.wake_failed) {
        let version = present_version(guard, language).await?;
        let fits = |offer: &LastSnapshot| {
            version.as_ref().is_some_and(|version| is_same_release(version, &offer.record.runtime_version))
        };
        offers.sort_by_key(|offer| (!fits(offer), !offer.wake_failed));
    }
    crashed.or(offers.into_iter().next()).or(last).ok_or_else(|| {
        Error::not_found(format!("The {language} kernel has no checkpoint to go back to. Run its cells again."))
    })
}

/// Saves the variables that a recovery is about to replace with another kernel's, so that they stay on offer in turn.
pub async fn keep_present_variables(guard: &SessionGuard, language: Language, chosen: &LastSnapshot) -> Result<()> {
    let present = guard.agent.kernels.current(language).filter(|it| *it.lineage.lock() != chosen.provenance.lineage);
    let Some(generation) = present else { return Ok(()) };
    let work = async {
        let Ok(kernel) = generation.started().await else { return Ok(()) };
        let _turn = generation.turn.lock().await;
        if generation.is_usable() && !kernel.weigh().await?.is_empty {
            save(guard, &generation, &kernel, |_| Ok(())).await?;
        }
        Ok(())
    };
    in_turn(&guard.agent.queue.pause(language), work).await.map_err(|error| Error {
        message: format!("{} Stop the kernel to give them up, and recover again.", error.message),
        ..error
    })
}

/// The version of the interpreter that a new kernel would get.
async fn present_version(guard: &SessionGuard, language: Language) -> Result<Option<String>> {
    let row = guard.row()?;
    let find = move |shared: &Shared| {
        let name = row.env(language);
        let mut environments = shared.environments.list(&shared.interpreters(), Some(&row.workspace)).into_iter();
        Ok(environments.find(|env| env.name == name || env.interpreter == name).and_then(|env| env.version))
    };
    let running = guard.agent.kernels.current(language).and_then(|generation| generation.environment(false));
    Ok(guard.shared.blocking(find).await?.or(running.map(|environment| environment.runtime_version)))
}

/// Whether the first two numbers agree, as in 3.12.1 and 3.12.4.
fn is_same_release(one: &str, other: &str) -> bool {
    one.split('.').take(2).eq(other.split('.').take(2))
}
