//! Watches folders for changes, without their subfolders. The watching thread sleeps while nothing changes.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use assay_protocol::{Error, Result};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, event::ModifyKind};

use crate::{Workspace, confine::UNFINISHED};

const MAX_FOLDERS: usize = 500;
/// Changes are reported this long after the first one, so that a file that is written without pause is reported too.
const BATCH_DELAY: Duration = Duration::from_millis(200);

/// `None` ends the watch.
type Message = Option<notify::Result<Event>>;

/// Watches until it is dropped.
pub struct Watch(Sender<Message>);

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

impl Workspace {
    /// Calls `changed` with the folders that changed, spelled as in `folders`. A missing folder is watched once it
    /// exists.
    pub fn watch(&self, folders: &[String], changed: impl Fn(Vec<String>) + Send + 'static) -> Result<Watch> {
        if folders.len() > MAX_FOLDERS {
            return Err(Error::limit(format!("At most {MAX_FOLDERS} folders can be watched. Close some.")));
        }
        let opened = self.open()?;
        let root = &opened.canonical;
        let place = |name: &String| Ok((name.clone(), root.join(opened.locate("watch", name)?).components().collect()));
        let requested: Vec<(String, PathBuf)> = folders.iter().map(place).collect::<Result<_>>()?;
        // A folder's replacement shows only as an event in its parent, so the ancestors are watched too.
        let top = root.parent().unwrap_or(root);
        let ancestors = requested.iter().flat_map(|(_, place)| place.ancestors().take_while(|it| it.starts_with(top)));
        let watched = ancestors.map(Path::to_owned).collect();

        let (sender, messages) = mpsc::channel();
        let watch = Watch(sender.clone());
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(move |event| drop(sender.send(Some(event))), config).map_err(failed)?;
        let mut folder_watcher = FolderWatcher { watcher, requested, watched };
        folder_watcher.renew_watches(|_| true).map_err(failed)?;
        thread::Builder::new()
            .name("watch".into())
            .spawn(move || folder_watcher.run(&messages, changed))
            .map_err(failed)?;
        Ok(watch)
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("Could not watch the workspace: {cause}. Close other programs that watch files."))
}

struct FolderWatcher {
    watcher: RecommendedWatcher,
    /// Each folder as the caller spelled it, with its absolute path.
    requested: Vec<(String, PathBuf)>,
    /// The folders in `requested` and their ancestors, each before its subfolders.
    watched: BTreeSet<PathBuf>,
}

/// The changes since the last report.
#[derive(Default)]
struct Changes {
    folders: BTreeSet<String>,
    /// Watched folders that may have been replaced. They and their subfolders must be watched anew.
    replaced: BTreeSet<PathBuf>,
}

impl FolderWatcher {
    /// Starts or renews the watches that `is_wanted` selects. A missing or unreadable folder is skipped, since its
    /// parent's watch reports when that changes.
    fn renew_watches(&mut self, is_wanted: impl Fn(&Path) -> bool) -> notify::Result<()> {
        for place in self.watched.iter().filter(|place| is_wanted(place)) {
            let _ = self.watcher.unwatch(place);
            if dunce::canonicalize(place).is_ok_and(|real| real == *place)
                && let Err(error) = self.watcher.watch(place, RecursiveMode::NonRecursive)
                && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
            {
                return Err(error);
            }
        }
        Ok(())
    }

    fn run(mut self, messages: &Receiver<Message>, changed: impl Fn(Vec<String>)) {
        while let Ok(Some(first)) = messages.recv() {
            let mut changes = Changes::default();
            let until = Instant::now() + BATCH_DELAY;
            self.record_event(first, &mut changes);
            while let Some(left) = until.checked_duration_since(Instant::now()) {
                match messages.recv_timeout(left) {
                    Ok(Some(event)) => self.record_event(event, &mut changes),
                    Ok(None) => return,
                    Err(_) => break,
                }
            }
            // Renew the watches before reporting, so that a change made after the caller lists a folder is not missed.
            let _ = self.renew_watches(|place| changes.replaced.iter().any(|top| place.starts_with(top)));
            if !changes.folders.is_empty() {
                changed(changes.folders.into_iter().collect());
            }
        }
    }

    fn record_event(&self, event: notify::Result<Event>, changes: &mut Changes) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            changes.folders.extend(self.requested.iter().map(|(name, _)| name.clone()));
            changes.replaced.extend(self.watched.first().cloned());
            return;
        };
        let may_replace = match event.kind {
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        let is_draft = |path: &Path| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(UNFINISHED));
        for path in event.paths.iter().filter(|path| !is_draft(path)) {
            let is_replaced = may_replace && self.watched.contains(path);
            let is_touched = |place: &Path| path.parent() == Some(place) || (is_replaced && place.starts_with(path));
            changes
                .folders
                .extend(self.requested.iter().filter(|(_, place)| is_touched(place)).map(|(name, _)| name.clone()));
            if is_replaced {
                changes.replaced.insert(path.clone());
            }
        }
    }
}
