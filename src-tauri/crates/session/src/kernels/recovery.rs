//! Chooses which of the snapshots that earlier kernels left a recovery restores.

use assay_protocol::{Error, Language, Result, SnapshotId};
use assay_store::snapshots::LastSnapshot;

use crate::{environments, live::SessionGuard};

/// The snapshot with this id. Without one, it is the first of: a snapshot whose wake failed and whose interpreter is
/// back, what an earlier kernel left, and this kernel's own checkpoint.
pub async fn choose_snapshot(
    guard: &SessionGuard,
    language: Language,
    id: Option<&SnapshotId>,
) -> Result<LastSnapshot> {
    let store = &guard.shared.store;
    let mut offers = store.recoverable_snapshots(&guard.id, language.id())?;
    let last = store.last_snapshot(&guard.id, language.id())?;
    if let Some(id) = id {
        return offers.into_iter().chain(last).find(|offer| offer.id == *id).ok_or_else(|| {
            Error::not_found(format!("The {language} kernel has no snapshot {id:?}. Choose one of its `recoverable`."))
        });
    }
    let own_lineage = guard.agent.runtime.lineage(&language.into());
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

/// The version of the interpreter that a new kernel would get.
async fn present_version(guard: &SessionGuard, language: Language) -> Result<Option<String>> {
    let row = guard.row()?;
    let name = row.env(language);
    let chosen = environments::of(guard).await?.into_iter().find(|env| env.name == name || env.interpreter == name);
    let running = guard.agent.runtime.status(&language.into()).environment;
    Ok(chosen.and_then(|env| env.version).or(running.map(|environment| environment.runtime_version)))
}

/// Whether the first two numbers agree, as in 3.12.1 and 3.12.4.
fn is_same_release(one: &str, other: &str) -> bool {
    one.split('.').take(2).eq(other.split('.').take(2))
}
