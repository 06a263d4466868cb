//! Keeps cells from the user's files that have no copy, and says where that fails.

use std::{path::Path, sync::Arc};

use assay_history::versions;
use assay_protocol::{Error, EventKind, Language, Protection, Result};

use super::Tracked;
use crate::live::{Claim, Live};

/// For a kernel that is starting. It blocks until the baseline is made.
pub fn read_only(live: &Arc<Live>, root: &Path) -> Result<Vec<String>> {
    let tracked = Tracked::at(live, root);
    tracked.settle_here()?;
    guarded(live, &tracked)
}

pub(super) fn guarded(live: &Live, tracked: &Tracked) -> Result<Vec<String>> {
    let exposure = tracked.tracker().exposure();
    Ok(if exposure.is_empty() { Vec::new() } else { exposure.divide(&live.shared.store.unprotected(&live.id)?).0 })
}

/// It may block, to try the sandbox.
pub fn protection(live: &Arc<Live>) -> Result<Protection> {
    let tracked = Tracked::of(live)?;
    // While another process has the session, its cells' files must not be taken for found ones.
    if live.claim().is_ok() {
        tracked.start_baseline();
    }
    let (is_copying, exposure) = (tracked.is_copying(), tracked.tracker().exposure());
    let (guarded, mut unprotected) = exposure.divide(&live.shared.store.unprotected(&live.id)?);
    // A sandbox protects only what it was told of at its start.
    let kernels: Vec<_> =
        Language::ALL.into_iter().filter_map(|language| live.root.kernels.current(language)).collect();
    let holds = |path: &String| {
        let mut mounts = kernels.iter().filter(|kernel| kernel.is_usable()).filter_map(|kernel| kernel.read_only.get());
        matches!(assay_kernel::sandbox_name(), "bubblewrap" | "seatbelt")
            && mounts.all(|mounts| mounts.iter().any(|mount| versions::is_within(path, mount)))
    };
    let (read_only, open): (Vec<_>, Vec<_>) = guarded.into_iter().partition(holds);
    unprotected.extend(open);
    unprotected.sort();
    Ok(Protection {
        is_copying,
        kept_files: exposure.kept_files,
        kept_bytes: exposure.kept_bytes,
        read_only,
        unprotected,
    })
}

/// A kernel whose sandbox holds the path is replaced at its next cell.
pub async fn unprotect(claim: &Claim, path: &str) -> Result<()> {
    let tracked = Tracked::of(claim.live())?;
    tracked.settle().await?;
    let place = versions::relative(tracked.tracker().root(), path)
        .filter(|place| !path.trim().is_empty() && tracked.tracker().root().join(place).exists())
        .ok_or_else(|| Error::not_found(format!("There is no {path:?} in the workspace.")))?;
    let mut waived = claim.shared.store.unprotected(&claim.id)?;
    waived.push(place.clone());
    let (still, _) = tracked.tracker().exposure().divide(&waived);
    if let Some(folder) = still.iter().find(|folder| versions::is_within(&place, folder)) {
        return Err(Error::invalid(format!("{path:?} is protected as a part of {folder:?}. Unprotect that folder.")));
    }
    claim.shared.store.unprotect(&claim.id, &place)?;
    let overlaps = |mount: &String| versions::is_within(mount, &place) || versions::is_within(&place, mount);
    for generation in Language::ALL.into_iter().filter_map(|language| claim.root.kernels.current(language)) {
        let is_mounted = generation.read_only.get().is_some_and(|mounts| mounts.iter().any(overlaps));
        if is_mounted && generation.kernel().is_none_or(|kernel| matches!(kernel.sandbox(), "bubblewrap" | "seatbelt"))
        {
            claim.root.kernels.retire(generation.language);
        }
    }
    claim.emit(EventKind::ProtectionChanged);
    Ok(())
}
