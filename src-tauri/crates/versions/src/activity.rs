//! Hears what happens in the workspace, and notes it under whoever is running.

use std::{collections::BTreeSet, io, path::Path, sync::Arc};

use super::{
    attribution::{Actor, Touched, Written},
    paths::{self, ROOT},
    sys::{Sign, Watcher},
};

pub struct Activity {
    /// With none, every barrier is a scan.
    watcher: Option<Watcher>,
    most_paths: usize,
    unscanned: BTreeSet<String>,
    /// What changed while nobody ran.
    pub outside: Written,
    pub running: Vec<(Arc<Actor>, Touched)>,
    /// The files and folders that Assay itself is reading.
    pub looks: Vec<String>,
    /// Linked files. They are outside the workspace, so their reads are not heard.
    pub links: Vec<String>,
}

impl Activity {
    pub fn new(root: &Path, most_paths: usize) -> Self {
        let may_watch = std::env::var_os("ASSAY_WATCH").is_none_or(|wish| wish != "scan");
        Self {
            watcher: may_watch.then(|| Watcher::new(root).ok()).flatten(),
            most_paths,
            unscanned: BTreeSet::from([ROOT.to_owned()]),
            outside: Written::new(),
            running: Vec::new(),
            looks: Vec::new(),
            links: Vec::new(),
        }
    }

    pub fn drain(&mut self) {
        for (path, sign) in self.watcher.as_mut().map(Watcher::drain).unwrap_or_default() {
            if paths::is_left_out(&path) {
                continue;
            }
            let counts = self.running.iter().map(|(_, touched)| touched.written.len());
            let is_flood = counts.chain([self.outside.len(), self.unscanned.len()]).any(|it| it > self.most_paths);
            if is_flood || sign == Sign::Lost {
                self.lose_track();
            } else if sign == Sign::Folder {
                self.forget(&path);
                self.unscanned.insert(path);
            } else {
                self.hear(&path, sign);
            }
        }
    }

    pub fn hear(&mut self, path: &str, sign: Sign) {
        if self.running.is_empty() && !matches!(sign, Sign::Opened | Sign::Read) {
            *self.outside.entry(path.to_owned()).or_default() |=
                !matches!(sign, Sign::MaybeChanged | Sign::ClosedByWriter);
        }
        let is_ours_too = self.looks.iter().any(|read| paths::is_within(path, read));
        self.running.iter_mut().for_each(|(_, touched)| touched.hear(path, sign, is_ours_too));
    }

    /// The next barrier scans everything.
    pub fn lose_track(&mut self) {
        self.unscanned = BTreeSet::from([ROOT.to_owned()]);
        self.running.iter_mut().for_each(|(_, touched)| touched.is_partial = true);
    }

    pub fn has_news(&self) -> bool {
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
            self.lose_track();
        }
        let all = std::mem::take(&mut self.unscanned);
        all.iter().filter(|path| !paths::ancestors(path).skip(1).any(|folder| all.contains(folder))).cloned().collect()
    }

    /// Someone else answers for the changes at these paths.
    pub fn disown(&mut self, is_theirs: impl Fn(&str) -> bool) {
        let running = self.running.iter_mut().map(|(_, touched)| &mut touched.written);
        running.chain([&mut self.outside]).for_each(|written| written.retain(|path, _| !is_theirs(path)));
    }

    /// Someone else's writes to this file are recorded, so they cast no doubt on what a running actor does to it next.
    pub fn forget_writes(&mut self, path: &str) {
        for (_, touched) in &mut self.running {
            touched.finished_writes.remove(path);
            touched.unclosed.remove(path);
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
        self.watcher.iter_mut().for_each(|watcher| watcher.forget(folder));
    }
}
