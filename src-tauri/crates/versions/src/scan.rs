//! Walks folders, the shallowest first and within a budget, and starts to watch them.

use std::collections::{BTreeSet, VecDeque};

use cap_std::fs::Dir;
use parking_lot::Mutex;

use super::{
    activity::Activity,
    entries,
    index::Index,
    paths::{self, ROOT},
    protection::MOST_PATHS,
    stamp,
};

pub struct Scan<'a> {
    pub root: &'a Dir,
    pub index: &'a Index,
    pub activity: &'a Mutex<Activity>,
    pub is_hidden: &'a dyn Fn(&str) -> bool,
    /// How many files it may take on that have no version yet.
    pub room: usize,
    /// How many entries it may look at, which bounds its time.
    pub patience: usize,
}

#[derive(Default)]
pub struct Findings {
    /// The files that may differ from their last version, and the folders and links that have changed.
    pub suspects: BTreeSet<String>,
    /// The folders that did not fit.
    pub crowded: Vec<String>,
}

enum Listing {
    Entries { files: Vec<String>, folders: Vec<String>, links: Vec<String> },
    Environment,
    Crowded,
}

impl Scan<'_> {
    /// Each start is a file or a folder, or was one.
    pub fn run(mut self, starts: &[String]) -> Findings {
        let (mut findings, mut waiting) = (Findings::default(), VecDeque::new());
        for start in starts.iter().filter(|start| !paths::is_left_out(start)) {
            let has_changed = |path: &&String| {
                let now = self.root.symlink_metadata(path).map(|file| stamp::of(&file));
                !now.is_ok_and(|now| stamp::proves_unchanged(&self.index.files[*path].stamp, &now))
            };
            findings.suspects.extend(paths::keys_within(&self.index.files, start).filter(has_changed).cloned());
            let differs = |path: &&String| entries::read(self.root, path).as_ref() != self.index.entries.get(*path);
            findings.suspects.extend(paths::keys_within(&self.index.entries, start).filter(differs).cloned());
            match self.root.symlink_metadata(start) {
                Ok(found) if found.is_dir() => waiting.push_back(start.clone()),
                Ok(_) if !self.index.files.contains_key(start) => drop(findings.suspects.insert(start.clone())),
                _ => {}
            }
        }
        while let Some(folder) = waiting.pop_front() {
            if (self.is_hidden)(&folder) {
                continue;
            }
            match self.list(&folder) {
                Listing::Entries { files, folders, links } => {
                    self.room = self.room.saturating_sub(files.len());
                    findings.suspects.extend(files);
                    let entries = links.into_iter().chain([folder]);
                    findings.suspects.extend(entries.filter(|it| it != ROOT && !self.index.entries.contains_key(it)));
                    waiting.extend(folders);
                }
                Listing::Environment => self.activity.lock().forget(&folder),
                Listing::Crowded => findings.crowded.push(folder),
            }
        }
        findings
    }

    fn list(&mut self, folder: &str) -> Listing {
        if self.patience == 0 {
            return Listing::Crowded;
        }
        // A folder costs a watch, of which the system has few.
        self.patience = self.patience.saturating_sub(20);
        // Before it is read, so that nothing falls between the two.
        let mut activity = self.activity.lock();
        activity.watch(folder);
        activity.drain();
        drop(activity);
        if self.index.crowded.contains(folder) {
            return Listing::Crowded;
        }
        // A few files too many at the top are protected one by one, so that results can still be written there.
        let room = self.room + if folder == ROOT { MOST_PATHS / 2 } else { 0 };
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
            self.patience = self.patience.saturating_sub(1);
            if files.len() > room || self.patience == 0 {
                return Listing::Crowded;
            }
        }
        folders.sort();
        Listing::Entries { files, folders, links }
    }
}
