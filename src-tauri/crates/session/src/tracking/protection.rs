//! Says which of the workspace's files have no copy, and whether cells are kept from changing them unasked.

use std::{path::Path, sync::Arc};

use assay_protocol::{Error, EventKind, PermissionKind, Protection, Result};
use assay_versions::GitPrograms;

use super::Tracked;
use crate::live::{LiveSession, SessionGuard};

/// What the sandbox of a kernel that is starting must make read-only. It blocks until the baseline is made.
pub fn read_only(live: &Arc<LiveSession>, root: &Path) -> Result<Vec<String>> {
    if assay_sandbox::has_supervisor() {
        return Ok(Vec::new());
    }
    Tracked::at(live, root).record_pending_here()?;
    read_only_now(live, root)
}

/// For a sandbox that cannot ask: the files with no copy as of the last scan, repositories with their hooks, and
/// environments.
pub fn read_only_now(live: &Arc<LiveSession>, root: &Path) -> Result<Vec<String>> {
    let waived = waived(live, root)?;
    let (mut guarded, _) = Tracked::at(live, root).tracker().copy_coverage().split_by_waiver(&waived);
    guarded.extend(assay_versions::unversioned_folders(root).into_iter().filter(|folder| !waived.contains(folder)));
    guarded.extend(GitPrograms::find(root).existing().filter(|path| !waived.contains(path)).cloned());
    Ok(guarded)
}

/// The paths in the workspace that the user has given up: by `unprotect`, by a remembered yes, or as a granted folder.
pub fn waived(live: &LiveSession, root: &Path) -> Result<Vec<String>> {
    let store = &live.shared.store;
    let folders = store.granted(&live.id, PermissionKind::Folder)?;
    let real_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let inside = folders.iter().filter_map(|folder| assay_versions::relative(&real_root, folder));
    let mut waived = store.unprotected(&live.id)?;
    waived.extend(store.granted(&live.id, PermissionKind::Write)?);
    waived.extend(inside.filter(|folder| folder != assay_versions::ROOT));
    Ok(waived)
}

/// It may block, to try the sandbox.
pub fn protection(live: &Arc<LiveSession>) -> Result<Protection> {
    let tracked = Tracked::of(live)?;
    // While another process has the session, its cells' files must not be taken for found ones.
    if live.acquire().is_ok() {
        tracked.start_baseline();
    }
    let is_copying = tracked.is_copying();
    let exposure = tracked.tracker().copy_coverage();
    let (mut read_only, mut unprotected) = exposure.split_by_waiver(&waived(live, tracked.tracker().root())?);
    if assay_sandbox::sandbox_name() == "none" {
        unprotected.append(&mut read_only);
    }
    let unspellable = if assay_sandbox::has_supervisor() { &mut read_only } else { &mut unprotected };
    unspellable.extend(exposure.non_unicode_paths());
    unprotected.sort();
    Ok(Protection {
        is_copying,
        kept_files: exposure.kept_files,
        kept_bytes: exposure.kept_bytes,
        read_only,
        unprotected,
    })
}

/// Lets cells change that file or folder without asking. Returns its path in the workspace.
pub async fn unprotect(guard: &SessionGuard, path: &str) -> Result<String> {
    let tracked = Tracked::of(guard.live())?;
    tracked.record_pending().await?;
    let place = assay_versions::relative(tracked.tracker().root(), path)
        .filter(|place| !path.trim().is_empty() && tracked.tracker().root().join(place).exists())
        .ok_or_else(|| Error::not_found(format!("There is no {path:?} in the workspace.")))?;
    let mut waived = guard.shared.store.unprotected(&guard.id)?;
    waived.push(place.clone());
    let (still, _) = tracked.tracker().copy_coverage().split_by_waiver(&waived);
    if let Some(folder) = still.iter().find(|folder| assay_versions::is_within(&place, folder)) {
        return Err(Error::invalid(format!("{path:?} is protected as a part of {folder:?}. Unprotect that folder.")));
    }
    guard.shared.store.unprotect(&guard.id, &place)?;
    guard.emit(EventKind::ProtectionChanged);
    Ok(place)
}
