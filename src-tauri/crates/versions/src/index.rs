//! The last recorded state of every file. Its totals are kept up to date, so that no barrier has to go through all the
//! files.

use std::collections::{BTreeMap, BTreeSet};

use assay_protocol::ArtifactSource;
use assay_store::{AbandonedCell, PresentFile, checkpoints::DirEntry};

use crate::{Limits, stamp};

#[derive(Default)]
pub struct Index {
    /// Changed only through `set`.
    pub files: BTreeMap<String, PresentFile>,
    /// The folders and links. Unlike the files, these are known only from this process's first scan on.
    pub entries: BTreeMap<String, DirEntry>,
    /// The cells that a crash cut short, whose changes the first scan will find.
    pub abandoned: Vec<AbandonedCell>,
    pub links: BTreeSet<String>,
    /// Files with hard links.
    pub hard_linked: BTreeSet<String>,
    /// The files that have no copy.
    pub uncopied: BTreeSet<String>,
    pub kept: CopyBudget,
    found: CopyBudget,
    /// Folders with more files than the budget had room for. They are not read again.
    pub over_budget: BTreeSet<String>,
    /// Paths that are not Unicode, which the store and the API cannot represent.
    pub non_unicode_paths: BTreeSet<String>,
}

/// A number of bytes and of files to copy.
#[derive(Default)]
pub struct CopyBudget {
    pub bytes: u64,
    pub files: usize,
}

impl Index {
    pub fn of(files: BTreeMap<String, PresentFile>, abandoned: Vec<AbandonedCell>) -> Self {
        let mut index = Self { abandoned, ..Self::default() };
        for (path, file) in files {
            index.set(path, Some(file));
        }
        index
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.entries.contains_key(path)
    }

    /// Makes the next recording read the file, even if its size and times are unchanged.
    pub fn force_reread(&mut self, path: &str) {
        if let Some(file) = self.files.get_mut(path) {
            stamp::force_reread(&mut file.stamp);
        }
    }

    pub fn set(&mut self, path: String, file: Option<PresentFile>) {
        if let Some(old) = self.files.remove(&path) {
            self.count(&old, -1);
            self.links.remove(&path);
            self.hard_linked.remove(&path);
            self.uncopied.remove(&path);
        }
        let Some(file) = file else { return };
        self.count(&file, 1);
        if file.stamp.contains(stamp::HARD_LINKED) {
            self.hard_linked.insert(path.clone());
        }
        if stamp::is_link(&file.stamp) {
            self.links.insert(path.clone());
        } else if !file.is_kept {
            self.uncopied.insert(path.clone());
        }
        self.files.insert(path, file);
    }

    /// What may still be copied. Found files share one budget; any other change has its own.
    pub fn copy_budget(&self, limits: Limits, source: ArtifactSource) -> CopyBudget {
        let used = if source == ArtifactSource::Found { &self.found } else { &CopyBudget::default() };
        CopyBudget { bytes: limits.bytes.saturating_sub(used.bytes), files: limits.files.saturating_sub(used.files) }
    }

    fn count(&mut self, file: &PresentFile, sign: i8) {
        let bytes = if file.is_kept { file.size as i64 * i64::from(sign) } else { 0 };
        let sums = [(&mut self.kept, file.is_kept), (&mut self.found, file.source == ArtifactSource::Found)];
        for (sum, _) in sums.into_iter().filter(|(_, counts)| *counts) {
            sum.bytes = sum.bytes.saturating_add_signed(bytes);
            sum.files = sum.files.saturating_add_signed(sign.into());
        }
    }
}
