//! Tells when some folders change, each without what lies deeper. Its thread sleeps until they do.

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

const MOST_FOLDERS: usize = 500;
/// Changes are gathered for this long after the first, so that a steady writer is reported too.
const GATHER: Duration = Duration::from_millis(200);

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
    /// `changed` gets folders as they are spelt here. One that does not exist is watched from when it does.
    pub fn watch(&self, folders: &[String], changed: impl Fn(Vec<String>) + Send + 'static) -> Result<Watch> {
        if folders.len() > MOST_FOLDERS {
            return Err(Error::limit(format!("At most {MOST_FOLDERS} folders can be watched. Close some.")));
        }
        let confined = self.open()?;
        let root = &confined.canonical;
        let place =
            |name: &String| Ok((name.clone(), root.join(confined.locate("watch", name)?).components().collect()));
        let named: Vec<(String, PathBuf)> = folders.iter().map(place).collect::<Result<_>>()?;
        // Only the folder above sees that one has been replaced.
        let top = root.parent().unwrap_or(root);
        let above = named.iter().flat_map(|(_, place)| place.ancestors().take_while(|it| it.starts_with(top)));
        let places = above.map(Path::to_owned).collect();

        let (sender, messages) = mpsc::channel();
        let watch = Watch(sender.clone());
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(move |event| drop(sender.send(Some(event))), config).map_err(failed)?;
        let mut lookout = Lookout { watcher, named, places };
        lookout.arm(|_| true).map_err(failed)?;
        thread::Builder::new().name("watch".into()).spawn(move || lookout.run(&messages, changed)).map_err(failed)?;
        Ok(watch)
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("Could not watch the workspace: {cause}. Close other programs that watch files."))
}

struct Lookout {
    watcher: RecommendedWatcher,
    named: Vec<(String, PathBuf)>,
    /// The named folders and those above them, each before what it holds.
    places: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct News {
    folders: BTreeSet<String>,
    /// Places that may be other folders now, with all below them.
    replaced: BTreeSet<PathBuf>,
}

impl Lookout {
    /// A folder that is missing or unreadable is no failure: the one above it tells when that changes.
    fn arm(&mut self, is_wanted: impl Fn(&Path) -> bool) -> notify::Result<()> {
        for place in self.places.iter().filter(|place| is_wanted(place)) {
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
            let (mut news, until) = (News::default(), Instant::now() + GATHER);
            self.note(first, &mut news);
            while let Some(left) = until.checked_duration_since(Instant::now()) {
                match messages.recv_timeout(left) {
                    Ok(Some(event)) => self.note(event, &mut news),
                    Ok(None) => return,
                    Err(_) => break,
                }
            }
            // Before the report, so that whatever a listing then misses is reported next.
            let _ = self.arm(|place| news.replaced.iter().any(|top| place.starts_with(top)));
            if !news.folders.is_empty() {
                changed(news.folders.into_iter().collect());
            }
        }
    }

    fn note(&self, event: notify::Result<Event>, news: &mut News) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            news.folders.extend(self.named.iter().map(|(name, _)| name.clone()));
            return news.replaced.extend(self.places.first().cloned());
        };
        let moves = match event.kind {
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        let is_draft = |path: &Path| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(UNFINISHED));
        for path in event.paths.iter().filter(|path| !is_draft(path)) {
            let is_replaced = moves && self.places.contains(path);
            let is_touched = |place: &Path| path.parent() == Some(place) || (is_replaced && place.starts_with(path));
            news.folders.extend(self.named.iter().filter(|(_, place)| is_touched(place)).map(|(name, _)| name.clone()));
            news.replaced.extend(is_replaced.then(|| path.clone()));
        }
    }
}
