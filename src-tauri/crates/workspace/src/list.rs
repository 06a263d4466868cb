//! Says what the workspace holds.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use assay_protocol::{FileEntry, Page, Result};
use cap_std::fs::{DirEntry, Metadata};

use crate::{
    Workspace,
    confine::{Confined, Place, UNFINISHED, with_slashes},
    failure,
};

/// The most entries that a survey looks at, in all and in one folder.
const SURVEY_ENTRIES: usize = 20_000;
const SURVEY_FOLDER_ENTRIES: usize = 5_000;
/// A folder that holds one of these is a virtual or a conda environment.
pub const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    pub files: Vec<SurveyedFile>,
    /// False if there may be more.
    pub complete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SurveyedFile {
    pub path: String,
    pub size: u64,
    pub modified: SystemTime,
}

impl Workspace {
    /// One folder, by name; "" or "." is the top. Links that lead out or nowhere are left out, but for the user's.
    pub fn list(&self, path: &str) -> Result<Vec<FileEntry>> {
        Ok(self.list_page(path, |items| Page { items, next: None })?.items)
    }

    /// `cut` chooses among the entries' numbers, and only those chosen cost a look at the disk.
    pub fn list_page(&self, path: &str, cut: impl FnOnce(Vec<usize>) -> Page<usize>) -> Result<Page<FileEntry>> {
        let confined = self.open()?;
        let folder = confined.locate("list", path)?;
        let mut entries = confined.entries(&folder, usize::MAX).map_err(failure::of("list", path))?;
        entries.retain(|(name, entry)| {
            let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir());
            !name.starts_with(UNFINISHED) && (is_plain || confined.follow(&folder.join(name), entry).is_some())
        });
        let describe = |(name, entry): &(String, DirEntry)| {
            let path = folder.join(name);
            let metadata = confined.follow(&path, entry)?;
            let size = if metadata.is_file() { metadata.len() } else { 0 };
            Some(FileEntry { path: with_slashes(&path), is_dir: metadata.is_dir(), size })
        };
        let Page { items, next } = cut((0..entries.len()).collect());
        Ok(Page { items: items.into_iter().filter_map(|at| describe(entries.get(at)?)).collect(), next })
    }

    /// Up to `most` files, the shallowest first, without hidden entries, caches and installed packages.
    pub fn survey(&self, most: usize) -> Survey {
        let Ok(confined) = self.open() else { return Survey::default() };
        let mut survey = Survey { files: Vec::new(), complete: true };
        let mut folders = VecDeque::from([PathBuf::from(".")]);
        let mut looked_at = 0;
        while let Some(folder) = folders.pop_front() {
            if looked_at >= SURVEY_ENTRIES {
                return Survey { complete: false, ..survey };
            }
            let Ok(entries) = confined.entries(&folder, SURVEY_FOLDER_ENTRIES) else {
                survey.complete = false;
                continue;
            };
            looked_at += entries.len() + 1;
            if folder != Path::new(".") && entries.iter().any(|(name, _)| marks_environment(name)) {
                continue;
            }
            survey.complete &= entries.len() < SURVEY_FOLDER_ENTRIES;
            for (name, entry) in entries.iter().filter(|(name, _)| !is_clutter(name)) {
                let path = folder.join(name);
                // Links to folders are not entered: what they hold is found under its real name.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if let Some(metadata) = confined.follow(&path, entry).filter(Metadata::is_file) {
                    if survey.files.len() == most {
                        return Survey { complete: false, ..survey };
                    }
                    let modified = metadata.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std());
                    survey.files.push(SurveyedFile { path: with_slashes(&path), size: metadata.len(), modified });
                }
            }
        }
        survey
    }
}

impl Confined {
    pub(crate) fn entries(&self, folder: &Path, most: usize) -> io::Result<Vec<(String, DirEntry)>> {
        let named = |entry: DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry);
        let mut entries =
            self.dir.read_dir(folder)?.take(most).map(|e| e.map(named)).collect::<io::Result<Vec<_>>>()?;
        if let Some(hidden) = &self.hidden {
            entries.retain(|(name, _)| !hidden.covers(&folder.join(name)));
        }
        entries.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
        Ok(entries)
    }

    pub(crate) fn follow(&self, path: &Path, entry: &DirEntry) -> Option<Metadata> {
        let metadata = entry.metadata().ok()?;
        if !metadata.is_symlink() {
            return Some(metadata);
        }
        match self.resolve("list", path).ok()? {
            Place::Inside(place) => self.dir.metadata(place).ok(),
            // One whose target is gone stays in sight, so that opening it can say what happened.
            Place::Linked(link) => Some(link.target_metadata().map_or(metadata, Metadata::from_just_metadata)),
        }
    }
}

pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__pycache__" | "node_modules" | "__MACOSX")
}

pub(crate) fn marks_environment(name: &str) -> bool {
    ENVIRONMENT_MARKS.contains(&name)
}
