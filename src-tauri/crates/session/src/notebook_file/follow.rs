//! The task that keeps a tied session and its file in step: it merges changes on disk, and autosaves.

use std::{
    future::pending,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use assay_protocol::{NotebookState, Result};
use assay_workspace::{Workspace, notebooks::FileStamp};
use futures_util::future::join_all;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};
use tracing::Instrument;

use super::{TiedFile, save};
use crate::{
    live::{LiveSession, Sessions},
    shared::Shared,
    state::FolderWatch,
    tracking,
};

/// A network disk reports no change that another computer makes.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// The copy of a file that was just opened waits until its first screen is drawn.
const KEEP_AFTER: Duration = Duration::from_secs(1);
/// Changes that come together, as from a run of cells, are looked at once.
const SETTLE: Duration = Duration::from_millis(30);
/// Autosave waits for a pause of a second, and longer the larger the file is.
const PAUSE_PER_MIB: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// With changes that never pause, it saves after this many pauses' time.
const MOST_PAUSES: u32 = 10;

/// Starts to follow the session's file, if it has one and nothing follows it yet.
pub fn follow(live: &Arc<LiveSession>) {
    let work = &live.notebook_file;
    if work.is_tied.load(Ordering::Relaxed) && !work.has_follower.swap(true, Ordering::Relaxed) {
        let span = tracing::info_span!(parent: None, "session", session_id = %live.id);
        let live = live.clone();
        let tasks = live.shared.tasks.clone();
        tasks.spawn(async move { live.closing.run_until_cancelled(run(&live)).await }.instrument(span));
    }
}

pub(super) fn follow_new_path(live: &Arc<LiveSession>) {
    live.notebook_file.is_tied.store(true, Ordering::Relaxed);
    follow(live);
    live.notebook_file.moved.notify_one();
}

/// Saves what autosave is still waiting to save. Call it before the sessions close.
pub async fn save_all(sessions: &Sessions) {
    let followed = sessions.all().into_iter().filter(|live| live.notebook_file.has_follower.load(Ordering::Relaxed));
    join_all(followed.map(|live| async move { step(&live, Step::Save, None).await })).await;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    LookAtDisk,
    LookAtNotebook,
    KeepVersion,
    Save,
}

/// A folder, and its watch if one could be made.
type Watched = (PathBuf, Option<(Arc<FolderWatch>, watch::Receiver<()>)>);

/// When the next autosave is due, and how far further changes may put it off.
#[derive(Clone, Copy)]
struct Due {
    at: Instant,
    pause: Duration,
    latest: Instant,
}

async fn run(live: &Arc<LiveSession>) {
    let work = &live.notebook_file;
    let mut watched: Option<Watched> = None;
    let mut due: Option<Due> = None;
    let mut next = Step::LookAtDisk;
    let mut keep_at = Some(Instant::now() + KEEP_AFTER);
    loop {
        let (pause, now_watched) = step(live, next, watched.take()).await;
        watched = now_watched;
        let now = Instant::now();
        due = due.filter(|_| next != Step::Save);
        due = due.or(pause.map(|pause| Due { at: now + pause, pause, latest: now + pause * MOST_PAUSES }));
        let look_at = now + LOOK_EVERY;
        next = loop {
            let folder_changed = async {
                let Some((_, Some((_, changes)))) = &mut watched else { return pending().await };
                if changes.changed().await.is_err() {
                    pending().await
                }
            };
            tokio::select! {
                () = folder_changed => break Step::LookAtDisk,
                () = work.moved.notified() => break Step::LookAtDisk,
                () = sleep_until(keep_at.unwrap_or(look_at)), if keep_at.is_some() => {
                    keep_at = None;
                    break Step::KeepVersion;
                }
                () = sleep_until(look_at) => break Step::LookAtDisk,
                () = sleep_until(due.map_or(look_at, |due| due.at)), if due.is_some() => break Step::Save,
                () = work.edited.notified() => {
                    sleep(SETTLE).await;
                    if let Some(due) = &mut due {
                        due.at = due.latest.min(Instant::now() + due.pause);
                    }
                    if due.is_none() || !is_known_to_be_unsaved(live) {
                        break Step::LookAtNotebook;
                    }
                }
            }
        };
    }
}

/// Whether the clients have heard so since the last save. It never waits for the disk.
fn is_known_to_be_unsaved(live: &LiveSession) -> bool {
    let state = live.notebook_file.disk.try_lock().and_then(|disk| Some(disk.announced.as_ref()?.state));
    state == Some(NotebookState::Unsaved)
}

/// Returns the pause before an autosave, if one is needed, and the watch of the file's folder.
async fn step(
    live: &Arc<LiveSession>,
    step: Step,
    mut watched: Option<Watched>,
) -> (Option<Duration>, Option<Watched>) {
    let session = live.clone();
    let work = move |shared: &Shared| {
        let Some(mut file) = TiedFile::of(&session)? else { return Ok((None, None)) };
        let folder = file.path.parent().unwrap_or(&file.path);
        // The watch comes first, so that no change falls between it and the look.
        if step == Step::LookAtDisk && !watched.as_ref().is_some_and(|(old, watch)| old == folder && watch.is_some()) {
            let watch = watch_folder(shared, folder).ok().map(|watch| (watch.clone(), watch.changed.clone()));
            watched = Some((folder.to_owned(), watch));
        }
        let pause = take_step(&mut file, step).unwrap_or_else(|error| {
            tracing::warn!(kind = ?error.kind, ?step, "could not keep the notebook and its file in step");
            None
        });
        Ok((pause, watched))
    };
    live.shared.blocking(work).await.unwrap_or_default()
}

fn take_step(file: &mut TiedFile, step: Step) -> Result<Option<Duration>> {
    if step == Step::KeepVersion {
        return file.keep_version().map(|()| None);
    }
    if step == Step::LookAtDisk && !file.refresh()? && file.state.announced.is_some() {
        return Ok(None);
    }
    if file.announce()?.state != NotebookState::Unsaved || !file.live.shared.config.autosaves() {
        return Ok(None);
    }
    if step == Step::Save {
        // After a failure, the next change or a save by hand tries again.
        return save(file, false).map(|_| None);
    }
    // Someone works in this notebook, so the first cell should not have to wait for the copy of the workspace.
    tracking::start_baseline(file.live);
    let mebibytes = FileStamp::at(&file.path).map_or(0, |stamp| stamp.size >> 20);
    Ok(Some(LONGEST_PAUSE.min(Duration::from_secs(1) + PAUSE_PER_MIB * mebibytes.min(1024) as u32)))
}

fn watch_folder(shared: &Shared, folder: &Path) -> Result<Arc<FolderWatch>> {
    let mut watches = shared.notebook_folders.lock();
    watches.retain(|_, watch| watch.strong_count() > 0);
    if let Some(watch) = watches.get(folder).and_then(|watch| watch.upgrade()) {
        return Ok(watch);
    }
    let (sender, changed) = watch::channel(());
    let watch = Workspace::new(folder.to_owned()).watch(&[".".to_owned()], move |_| sender.send_replace(()))?;
    let watch = Arc::new(FolderWatch { changed, _watch: watch });
    watches.insert(folder.to_owned(), Arc::downgrade(&watch));
    Ok(watch)
}
