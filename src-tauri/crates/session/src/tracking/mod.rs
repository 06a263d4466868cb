//! Keeps a version of every file that is written.

pub mod arrivals;
mod kernels;
mod protection;
mod trackers;
mod watch;

use std::path::{Path, PathBuf};

use assay_protocol::{ArtifactSource, Result};
pub use kernels::{after_kernel_ended, before_kernel_ends, flush_and_record, kernel_files, log_evidence};
pub use protection::{protection, read_only, read_only_now, unprotect, waived};
pub use trackers::{Tracked, look_during, start_baseline};
pub use watch::Watch;

use crate::live::{LiveSession, SessionGuard};

/// Before the user changes, renames or trashes these files or folders: keeps what they hold now.
pub async fn keep(guard: &SessionGuard, paths: Vec<String>) -> Result<()> {
    let tracked = Tracked::of(guard.live())?;
    tracked.settle().await?;
    // While a cell runs, the barrier leaves new changes to it, and it would come too late for them.
    tracked.run(guard.scope(), move |tracker, context| tracker.record(context, &paths, ArtifactSource::Found)).await
}

/// After the user has added or changed these files or folders.
pub async fn record(guard: &SessionGuard, paths: Vec<String>, source: ArtifactSource) -> Result<()> {
    let tracked = Tracked::of(guard.live())?;
    // Before the baseline, which would take them for files that it had found.
    tracked.run(guard.scope(), move |tracker, context| tracker.record(context, &paths, source)).await?;
    tracked.start_baseline();
    Ok(())
}

/// A file, never to be written to, that holds this version.
pub fn version_file(live: &LiveSession, path: &str, version: u32) -> Result<PathBuf> {
    let store = &live.shared.store;
    assay_versions::copy_of(store, &store.artifact(&live.id, &spelled(live, path)?, Some(version))?)
}

/// As the store spells it. A path that leads outside is left as it is, and so is not found.
pub fn spelled(live: &LiveSession, path: &str) -> Result<String> {
    Ok(assay_versions::relative(&live.row()?.workspace, path).unwrap_or_else(|| path.to_owned()))
}

/// Where the path leads in the workspace, through any links. It need not exist.
pub fn locate(root: &Path, path: &str) -> Option<String> {
    let (real_root, mut place) = (root.canonicalize().ok()?, PathBuf::new());
    for part in root.join(path).components() {
        match part {
            std::path::Component::ParentDir => drop(place.pop()),
            part => place.push(part),
        }
        if place.has_root() {
            place = place.canonicalize().unwrap_or(place);
        }
    }
    assay_versions::relative(&real_root, place)
}
