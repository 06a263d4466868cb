//! Which files have no copy, summarised in few enough paths for a sandbox to protect.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    index::Index,
    paths::{self, ROOT},
};

/// Each protected path is a mount, which slows the start of every kernel.
pub(crate) const MAX_PATHS: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct CopyCoverage {
    pub kept_files: u64,
    pub kept_bytes: u64,
    uncopied: BTreeSet<String>,
    non_unicode_paths: BTreeSet<String>,
}

impl CopyCoverage {
    pub(crate) fn of(index: &Index) -> Self {
        Self {
            kept_files: index.kept.files as u64,
            kept_bytes: index.kept.bytes,
            uncopied: &index.uncopied | &index.over_budget,
            non_unicode_paths: index.non_unicode_paths.clone(),
        }
    }

    /// Some of the names that are not Unicode.
    pub fn non_unicode_paths(&self) -> impl Iterator<Item = String> {
        self.non_unicode_paths.iter().take(MAX_PATHS).cloned()
    }

    pub fn has_other_uncopied_paths(&self, other: &Self) -> bool {
        (&self.uncopied, &self.non_unicode_paths) != (&other.uncopied, &other.non_unicode_paths)
    }

    /// Splits the paths that have no copy into those that cells must not change, and those that they may. `waived`
    /// holds the paths whose protection the user has given up.
    pub fn split_by_waiver(&self, waived: &[String]) -> (Vec<String>, Vec<String>) {
        let is_waived = |path: &String| waived.iter().any(|it| paths::is_within(path, it));
        let (open, guarded): (BTreeSet<_>, BTreeSet<_>) = self.uncopied.iter().cloned().partition(is_waived);
        (summarise(guarded), summarise(open))
    }
}

/// Replaces paths by the folder that holds most of them until few are left. The whole workspace is the last resort.
fn summarise(all: BTreeSet<String>) -> Vec<String> {
    let is_outermost = |path: &&String| !paths::ancestors(path).skip(1).any(|folder| all.contains(folder));
    let mut left: Vec<String> = all.iter().filter(is_outermost).cloned().collect();
    while left.len() > MAX_PATHS {
        let tops: BTreeSet<_> = left.iter().map(|path| path.split('/').next()).collect();
        if tops.len() > MAX_PATHS {
            return vec![ROOT.to_owned()];
        }
        let mut counts = BTreeMap::<&str, usize>::new();
        for folder in left.iter().flat_map(|path| paths::ancestors(path).skip(1)).filter(|folder| *folder != ROOT) {
            *counts.entry(folder).or_default() += 1;
        }
        let Some((folder, _)) = counts.into_iter().max_by_key(|(folder, count)| (*count, folder.len())) else { break };
        let folder = folder.to_owned();
        left.retain(|path| !paths::is_within(path, &folder));
        left.push(folder);
    }
    left.sort();
    left
}
