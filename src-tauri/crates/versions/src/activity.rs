//! Collects the workspace's file events, and notes each under the cells and tool calls that are running.

use std::{collections::BTreeSet, io, path::Path, sync::Arc};

use crate::{
    attribution::{Actor, ChangedPaths, ObservedEvents},
    paths::{self, ROOT},
    sys::{FileEvent, Watcher},
};

pub struct Activity {
    /// If there is no watcher, the workspace is scanned at every barrier.
    watcher: Option<Watcher>,
    max_paths: usize,
    unscanned: BTreeSet<String>,
    /// What changed while no cell or tool call was running.
    pub outside: ChangedPaths,
    pub running: Vec<(Arc<Actor>, ObservedEvents)>,
    /// The files and folders that Assay itself is reading.
    pub own_reads: Vec<String>,
    /// Linked files. Their targets are outside the workspace, so reading them raises no event.
    pub links: Vec<String>,
}

impl Activity {
    pub fn new(root: &Path, max_paths: usize) -> Self {
        let may_watch = std::env::var_os("ASSAY_WATCH").is_none_or(|mode| mode != "scan");
        let watcher = if may_watch {
            Watcher::new(root)
                .inspect_err(|error| tracing::debug!(%error, "cannot watch the workspace, so it is scanned"))
                .ok()
        } else {
            None
        };
        Self {
            watcher,
            max_paths,
            unscanned: BTreeSet::from([ROOT.to_owned()]),
            outside: ChangedPaths::new(),
            running: Vec::new(),
            own_reads: Vec::new(),
            links: Vec::new(),
        }
    }

    pub fn drain(&mut self) {
        for (path, event) in self.watcher.as_mut().map(Watcher::drain).unwrap_or_default() {
            if paths::is_left_out(&path) {
                continue;
            }
            let counts = self.running.iter().map(|(_, observed)| observed.written.len());
            let is_flood = counts.chain([self.outside.len(), self.unscanned.len()]).any(|it| it > self.max_paths);
            if is_flood || event == FileEvent::Lost {
                if !self.unscanned.contains(ROOT) {
                    tracing::debug!(is_flood, "file events were lost, so the workspace will be scanned");
                }
                self.require_full_scan();
            } else if event == FileEvent::Folder {
                self.forget(&path);
                self.unscanned.insert(path);
            } else {
                self.note_event(&path, event);
            }
        }
    }

    pub fn note_event(&mut self, path: &str, event: FileEvent) {
        if self.running.is_empty() && !matches!(event, FileEvent::Opened | FileEvent::Read) {
            *self.outside.entry(path.to_owned()).or_default() |=
                !matches!(event, FileEvent::MaybeChanged | FileEvent::ClosedByWriter);
        }
        let is_own_read = self.own_reads.iter().any(|read| paths::is_within(path, read));
        for (_, observed) in &mut self.running {
            observed.note_event(path, event, is_own_read);
        }
    }

    /// Makes the next barrier scan the whole workspace.
    pub fn require_full_scan(&mut self) {
        self.unscanned = BTreeSet::from([ROOT.to_owned()]);
        for (_, observed) in &mut self.running {
            observed.is_partial = true;
        }
    }

    pub fn has_pending_changes(&self) -> bool {
        !self.unscanned.is_empty() || !self.outside.is_empty()
    }

    pub fn has_watcher(&self) -> bool {
        self.watcher.is_some()
    }

    pub fn needs_scan(&self) -> bool {
        self.watcher.is_none() || !self.unscanned.is_empty()
    }

    /// The outermost of the folders that need a scan.
    pub fn take_unscanned(&mut self) -> Vec<String> {
        if self.watcher.is_none() {
            self.require_full_scan();
        }
        let all = std::mem::take(&mut self.unscanned);
        all.iter().filter(|path| !paths::ancestors(path).skip(1).any(|folder| all.contains(folder))).cloned().collect()
    }

    /// Forgets the changes at these paths, because they are being recorded under another author.
    pub fn forget_changes(&mut self, is_theirs: impl Fn(&str) -> bool) {
        let running = self.running.iter_mut().map(|(_, observed)| &mut observed.written);
        for written in running.chain([&mut self.outside]) {
            written.retain(|path, _| !is_theirs(path));
        }
    }

    /// Forgets another author's writes to this file once they are recorded, so that they cast no doubt on what a
    /// running actor does to it next.
    pub fn forget_writes(&mut self, path: &str) {
        for (_, observed) in &mut self.running {
            observed.finished_writes.remove(path);
            observed.unclosed.remove(path);
        }
    }

    pub fn watch(&mut self, folder: &str) {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        if let Some(Err(error)) = self.watcher.as_mut().map(|watcher| watcher.watch(folder))
            && !matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
        {
            tracing::warn!(%error, "could not watch a folder, so the workspace is scanned from now on");
            self.watcher = None;
        }
    }

    pub fn forget(&mut self, folder: &str) {
        if let Some(watcher) = &mut self.watcher {
            watcher.forget(folder);
        }
    }
}
