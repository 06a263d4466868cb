//! Walks folders, the shallowest first and within a budget, and starts to watch them.

use std::collections::{BTreeSet, VecDeque};

use cap_std::fs::Dir;
use parking_lot::Mutex;

use crate::{
    activity::Activity,
    entries,
    index::Index,
    paths::{self, ROOT},
    protection::MAX_PATHS,
    stamp,
};

pub struct Scan<'a> {
    pub root: &'a Dir,
    pub index: &'a Index,
    pub activity: &'a Mutex<Activity>,
    pub is_hidden: &'a dyn Fn(&str) -> bool,
    /// How many files it may take on that have no version yet.
    pub file_budget: usize,
    /// How many entries it may look at, which bounds its time.
    pub entry_budget: usize,
}

#[derive(Default)]
pub struct ScanResult {
    /// The files that may differ from their last version, and the folders and links that have changed.
    pub candidates: BTreeSet<String>,
    /// The folders that have more files than the budget allows.
    pub over_budget: Vec<String>,
}

enum Listing {
    Entries { files: Vec<String>, folders: Vec<String>, links: Vec<String> },
    Environment,
    OverBudget,
}

impl Scan<'_> {
    /// Scans each of `starts`, which is a file or a folder, or was one.
    pub fn run(mut self, starts: &[String]) -> ScanResult {
        let mut result = ScanResult::default();
        let mut waiting = VecDeque::new();
        for start in starts.iter().filter(|start| !paths::is_left_out(start)) {
            let has_changed = |path: &&String| {
                let now = self.root.symlink_metadata(path).map(|file| stamp::of(&file));
                !now.is_ok_and(|now| stamp::proves_unchanged(&self.index.files[*path].stamp, &now))
            };
            result.candidates.extend(paths::keys_within(&self.index.files, start).filter(has_changed).cloned());
            let differs = |path: &&String| entries::read(self.root, path).as_ref() != self.index.entries.get(*path);
            result.candidates.extend(paths::keys_within(&self.index.entries, start).filter(differs).cloned());
            match self.root.symlink_metadata(start) {
                Ok(found) if found.is_dir() => waiting.push_back(start.clone()),
                Ok(_) if !self.index.files.contains_key(start) => drop(result.candidates.insert(start.clone())),
                _ => {}
            }
        }
        while let Some(folder) = waiting.pop_front() {
            if (self.is_hidden)(&folder) {
                continue;
            }
            match self.list(&folder) {
                Listing::Entries { files, folders, links } => {
                    self.file_budget = self.file_budget.saturating_sub(files.len());
                    result.candidates.extend(files);
                    let entries = links.into_iter().chain([folder]);
                    result.candidates.extend(entries.filter(|it| it != ROOT && !self.index.entries.contains_key(it)));
                    waiting.extend(folders);
                }
                Listing::Environment => self.activity.lock().forget(&folder),
                Listing::OverBudget => result.over_budget.push(folder),
            }
        }
        result
    }

    fn list(&mut self, folder: &str) -> Listing {
        if self.entry_budget == 0 {
            return Listing::OverBudget;
        }
        // A folder counts as 20 entries, because it needs a watch, and the system has few of those.
        self.entry_budget = self.entry_budget.saturating_sub(20);
        // The folder is watched before it is read, so that no change is missed in between.
        let mut activity = self.activity.lock();
        activity.watch(folder);
        activity.drain();
        drop(activity);
        if self.index.over_budget.contains(folder) {
            return Listing::OverBudget;
        }
        // A few files too many at the top are protected one by one, so that results can still be written there.
        let file_budget = self.file_budget + if folder == ROOT { MAX_PATHS / 2 } else { 0 };
        let mut files = Vec::new();
        let mut folders = Vec::new();
        let mut links = Vec::new();
        for entry in self.root.read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if folder != ROOT && assay_workspace::ENVIRONMENT_MARKS.contains(&&*name) {
                return Listing::Environment;
            }
            let path = paths::join(folder, &name);
            // Some file systems do not give the kind with the name.
            let kind = entry.file_type().ok().filter(|kind| kind.is_dir() || kind.is_file());
            match kind.or_else(|| Some(entry.metadata().ok()?.file_type())) {
                _ if paths::is_left_out(&path) => {}
                Some(kind) if kind.is_dir() => folders.push(path),
                Some(kind) if kind.is_file() && !self.index.files.contains_key(&path) => files.push(path),
                Some(kind) if kind.is_symlink() => links.push(path),
                _ => {}
            }
            self.entry_budget = self.entry_budget.saturating_sub(1);
            if files.len() > file_budget || self.entry_budget == 0 {
                return Listing::OverBudget;
            }
        }
        folders.sort();
        Listing::Entries { files, folders, links }
    }
}
