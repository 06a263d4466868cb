//! Copies or links the user's files into a workspace, and watches its folders for the client.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use assay_protocol::{AddedFiles, EventKind, Result};
use assay_workspace::{Link, Progress};

use crate::{
    live::{LiveSession, SessionGuard},
    privacy::HiddenPaths,
};

const LINK_ABOVE_BYTES: u64 = 1 << 30;
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// A sandbox may put empty folders in place of these.
const TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/run", "/dev/shm"];

/// The files outside the workspace that the user has linked into it.
pub fn link_targets(live: &LiveSession) -> Result<Vec<PathBuf>> {
    let links = live.shared.store.links(&live.id)?.into_iter().map(|(path, target)| Link { path, target });
    Ok(links.filter(|link| link.target_metadata().is_ok()).map(|link| link.target).collect())
}

/// Copies the files into the workspace, or links those that are large. A cancelled copy adds no files.
pub async fn add(guard: &SessionGuard, paths: Vec<PathBuf>, always_copy: bool) -> Result<AddedFiles> {
    let stop = guard.file_work.adding.lock().get_or_insert_with(|| guard.closing.child_token()).clone();
    let link_above =
        env::var("ASSAY_LINK_ABOVE_BYTES").ok().and_then(|text| text.parse().ok()).unwrap_or(LINK_ABOVE_BYTES);
    let link_above = if always_copy { u64::MAX } else { link_above };
    let workspace = guard.workspace()?;
    let live = guard.live().clone();
    let work = move || {
        let mut report = reporter(&live);
        let should_continue = |progress| {
            report(progress);
            !stop.is_cancelled()
        };
        let added = workspace.add_with_progress(&paths, link_above, should_continue)?.unwrap_or_default();
        if added.links.is_empty() {
            return Ok(AddedFiles { files: added.files, notes: (!added.notes.is_empty()).then_some(added.notes) });
        }
        let row = |link: &Link| (link.path.clone(), link.target.to_string_lossy().into_owned());
        live.shared.store.add_links(&live.id, &added.links.iter().map(row).collect::<Vec<_>>())?;
        Ok(AddedFiles { files: added.files, notes: Some([link_notes(&live, &added.links)?, added.notes].concat()) })
    };
    guard.shared.blocking(move |_| work()).await
}

pub fn cancel_adding(live: &LiveSession) {
    if let Some(stop) = live.file_work.adding.lock().take() {
        stop.cancel();
    }
}

/// Sends progress events for the first step, the last, and a few each second between them.
fn reporter(live: &LiveSession) -> impl FnMut(Progress) {
    let mut last: Option<(Instant, u64)> = None;
    move |Progress { path, done_bytes, total_bytes }| {
        let is_end = |before| done_bytes == total_bytes && before < total_bytes;
        if last.is_none_or(|(at, before)| at.elapsed() >= PROGRESS_EVERY || is_end(before)) {
            last = Some((Instant::now(), done_bytes));
            live.emit(EventKind::FilesProgress { path, done_bytes, total_bytes });
        }
    }
}

/// Tells the user which files were linked. A running sandbox may hide a target, and since a restart would cost the
/// variables, that is left to the user.
fn link_notes(live: &LiveSession, links: &[Link]) -> Result<Vec<String>> {
    let mut hidden = HiddenPaths::of(live)?.hidden;
    hidden.push(live.shared.store.layout().home().to_owned());
    hidden.extend(TEMPORARY_FOLDERS.map(PathBuf::from));
    let has_kernel = !live.root.runtime.generations().is_empty();
    let is_hidden = |target: &Path| has_kernel && hidden.iter().any(|folder| target.starts_with(folder));
    let note = |Link { path, target }: &Link| {
        let restart = if is_hidden(target) { " If a cell cannot find it, restart the kernel." } else { "" };
        format!(
            "\"{path}\" is large, so it is linked read-only, not copied. Keep it at \"{}\".{restart}",
            target.display()
        )
    };
    Ok(links.iter().map(note).collect())
}

/// Replaces the watch. With no `folders`, it watches the same ones again, in the workspace as it is now.
pub async fn watch(live: &Arc<LiveSession>, folders: Option<Vec<String>>) -> Result<()> {
    let mut watched = live.file_work.watched.lock().await;
    let folders = folders.or_else(|| watched.take().map(|(folders, _)| folders)).unwrap_or_default();
    if folders.is_empty() {
        *watched = None;
        return Ok(());
    }
    let workspace = live.workspace()?;
    let named = folders.clone();
    let session = Arc::downgrade(live);
    let changed = move |folders| {
        if let Some(live) = session.upgrade() {
            live.emit(EventKind::FilesChanged { folders });
        }
    };
    let watch = live.shared.blocking(move |_| workspace.watch(&named, changed)).await?;
    let stop = live.closing.child_token();
    *watched = Some((folders, stop.clone().drop_guard()));
    live.shared.tasks.spawn(async move {
        stop.cancelled().await;
        drop(watch);
    });
    Ok(())
}
