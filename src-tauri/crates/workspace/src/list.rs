//! Says what the workspace holds.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use assay_protocol::{FileEntry, Result};
use cap_std::fs::{DirEntry, Metadata};

use crate::{
    Workspace,
    confine::{Confined, UNFINISHED, with_slashes},
    failure,
};

/// The most entries that a survey looks at, in all and in one folder.
const SURVEY_ENTRIES: usize = 20_000;
const SURVEY_FOLDER_ENTRIES: usize = 5_000;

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
    /// One folder, by name; "" or "." is the top. Links that lead out or nowhere are left out.
    pub fn list(&self, path: &str) -> Result<Vec<FileEntry>> {
        let confined = self.open()?;
        let folder = confined.locate("list", path)?;
        let entries = confined.entries(&folder, usize::MAX).map_err(failure::of("list", path))?;
        let describe = |(name, entry): &(String, DirEntry)| {
            let path = folder.join(name);
            let metadata = confined.follow(&path, entry)?;
            let is_dir = metadata.is_dir();
            Some(FileEntry { path: with_slashes(&path), is_dir, size: if is_dir { 0 } else { metadata.len() } })
        };
        Ok(entries.iter().filter(|(name, _)| !name.starts_with(UNFINISHED)).filter_map(describe).collect())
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
        entries.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
        Ok(entries)
    }

    pub(crate) fn follow(&self, path: &Path, entry: &DirEntry) -> Option<Metadata> {
        let metadata = entry.metadata().ok()?;
        if metadata.is_symlink() { self.dir.metadata(self.locate("list", path).ok()?).ok() } else { Some(metadata) }
    }
}

pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__pycache__" | "node_modules" | "__MACOSX")
}

pub(crate) fn marks_environment(name: &str) -> bool {
    matches!(name, "pyvenv.cfg" | "conda-meta")
}
