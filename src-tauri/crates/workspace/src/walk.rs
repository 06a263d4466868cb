//! Finds the paths that match a glob, the shallowest first and within a time limit.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use assay_protocol::{Error, Result};
use globset::{GlobBuilder, GlobMatcher};

use crate::{
    Workspace,
    confine::{OpenWorkspace, UNFINISHED, with_slashes},
    failure,
    list::{is_environment_marker, is_skipped_by_default},
};

/// A search gives up after this long.
pub const SEARCH_TIME: Duration = Duration::from_secs(10);
const FOLDER_ENTRIES: usize = 500_000;
pub(crate) const PATTERN_BYTES: usize = 4096;

/// The matches of a search, and why it ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found<T> {
    pub items: Vec<T>,
    pub end: SearchEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchEnd {
    Complete,
    /// There are more matches than were asked for.
    Full,
    /// It ran out of time, or met a folder too large to read.
    Unfinished,
}

impl Workspace {
    /// The files and folders that match, sorted. With a `/` at its end, only folders.
    pub fn glob(&self, pattern: &str, limit: usize) -> Result<Found<String>> {
        let opened = self.open()?;
        let only_folders = pattern.ends_with('/');
        let mut items = Vec::new();
        let end = Walk::new(&opened, "", pattern)?.run(|path, is_dir| {
            if is_dir || !only_folders {
                if items.len() == limit {
                    return ControlFlow::Break(SearchEnd::Full);
                }
                items.push(with_slashes(path));
            }
            ControlFlow::Continue(())
        })?;
        items.sort();
        Ok(Found { items, end })
    }

    /// Up to `limit` files below `folder`, relative to it, the shallowest first.
    pub fn files_below(&self, folder: &str, limit: usize) -> Result<Vec<String>> {
        self.walk_files(folder, limit, false)
    }

    /// As [`Self::files_below`], with the hidden files too, such as a Zarr store's `.zarray`. Hidden folders are not
    /// entered.
    pub fn all_files_below(&self, folder: &str, limit: usize) -> Result<Vec<String>> {
        self.walk_files(folder, limit, true)
    }

    fn walk_files(&self, folder: &str, limit: usize, wants_hidden_files: bool) -> Result<Vec<String>> {
        let opened = self.open()?;
        let walk = Walk { wants_hidden_files, ..Walk::new(&opened, folder, "**")? };
        let mut files = Vec::new();
        walk.run(|path, is_dir| {
            if !is_dir && let Ok(relative) = path.strip_prefix(&walk.start) {
                files.push(with_slashes(relative));
            }
            if files.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(SearchEnd::Full) }
        })?;
        Ok(files)
    }
}

pub(crate) struct Walk<'a> {
    opened: &'a OpenWorkspace,
    /// The deepest folder that the pattern names literally. The walk starts there.
    start: PathBuf,
    matcher: GlobMatcher,
    depth: usize,
    wants_hidden: bool,
    wants_hidden_files: bool,
    deadline: Instant,
}

impl<'a> Walk<'a> {
    pub fn new(opened: &'a OpenWorkspace, folder: &str, pattern: &str) -> Result<Self> {
        if pattern.trim().is_empty() || pattern.len() > PATTERN_BYTES {
            return Err(Error::invalid(format!("A pattern has 1 to {PATTERN_BYTES} bytes, such as \"**/*.csv\".")));
        }
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        // The name of an existing folder is taken literally, even if it looks like a glob, as "plate [2]" does.
        let is_folder = |end: &usize| {
            let named = Path::new(folder).join(&pattern[..*end]);
            opened.locate("search", named).is_ok_and(|place| opened.dir.is_dir(place))
        };
        let mut ends = pattern.rmatch_indices('/').map(|(at, _)| at + 1);
        let (named, rest) = pattern.split_at(ends.find(is_folder).unwrap_or(0));
        // The rest of the pattern may lead outside the workspace. That should give an error, not an empty list.
        opened.resolve("search", Path::new(folder).join(pattern))?;
        let glob = GlobBuilder::new(rest).literal_separator(true).case_insensitive(true).empty_alternates(true).build();
        let glob = glob.map_err(|error| Error::invalid(format!("{pattern:?} is not a glob: {}.", error.kind())))?;
        Ok(Self {
            opened,
            start: opened.locate("search", Path::new(folder).join(named))?,
            matcher: glob.compile_matcher(),
            depth: if rest.contains("**") { usize::MAX } else { rest.split('/').count() },
            wants_hidden: rest.split('/').any(is_skipped_by_default),
            wants_hidden_files: false,
            deadline: Instant::now() + SEARCH_TIME,
        })
    }

    /// `visit` gets each match, and whether it is a folder. Folders below the start that cannot be read are passed
    /// over.
    pub fn run(&self, mut visit: impl FnMut(&Path, bool) -> ControlFlow<SearchEnd>) -> Result<SearchEnd> {
        let mut folders = VecDeque::from([(PathBuf::new(), 1)]);
        let mut end = SearchEnd::Complete;
        while let Some((below, depth)) = folders.pop_front() {
            let entries = match self.opened.entries(&self.start.join(&below), FOLDER_ENTRIES) {
                Ok(entries) if depth > 1 && entries.iter().any(|(name, _)| is_environment_marker(name)) => continue,
                Ok(entries) => entries,
                Err(_) if depth > 1 => continue,
                Err(error) => return Err(failure::for_io("search", with_slashes(&self.start))(error)),
            };
            if entries.len() == FOLDER_ENTRIES {
                end = SearchEnd::Unfinished;
            }
            for (name, entry) in &entries {
                if Instant::now() > self.deadline {
                    return Ok(SearchEnd::Unfinished);
                }
                let is_wanted_file = || self.wants_hidden_files && entry.file_type().is_ok_and(|kind| kind.is_file());
                if name.starts_with(UNFINISHED)
                    || (is_skipped_by_default(name) && !self.wants_hidden && !is_wanted_file())
                {
                    continue;
                }
                let below = below.join(entry.file_name());
                let kind = entry.file_type().ok();
                if self.matcher.is_match(&below) {
                    let path = self.start.join(&below);
                    let is_dir = match kind {
                        Some(kind) if kind.is_dir() || kind.is_file() => Some(kind.is_dir()),
                        _ => self.opened.follow(&path, entry).map(|found| found.is_dir()),
                    };
                    if let Some(ControlFlow::Break(end)) = is_dir.map(|is_dir| visit(&path, is_dir)) {
                        return Ok(end);
                    }
                }
                // Links to folders are not entered: what they hold is found under its real name.
                if depth < self.depth && kind.is_some_and(|kind| kind.is_dir()) {
                    folders.push_back((below, depth + 1));
                }
            }
        }
        Ok(end)
    }
}
