//! Lists the workspace's files.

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
    confine::{OpenWorkspace, ResolvedPath, UNFINISHED, with_slashes},
    failure,
};

/// The most entries that a survey looks at, in all and in one folder.
const SURVEY_ENTRIES: usize = 20_000;
const SURVEY_FOLDER_ENTRIES: usize = 5_000;
/// A folder that holds one of these is a virtual or a conda environment.
pub const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// An overview of the workspace's files, for the model.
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
    /// Lists one folder, sorted by name; "" or "." is the top. Broken links and links that lead outside are left out,
    /// except those that the user added.
    pub fn list(&self, path: &str) -> Result<Vec<FileEntry>> {
        Ok(self.list_page(path, |items| Page { items, next: None })?.items)
    }

    /// As `list`, for one page. `select_page` picks the page from the entries' indexes, and only those entries'
    /// metadata is read.
    pub fn list_page(
        &self,
        path: &str,
        select_page: impl FnOnce(Vec<usize>) -> Page<usize>,
    ) -> Result<Page<FileEntry>> {
        let opened = self.open()?;
        let folder = opened.locate("list", path)?;
        let mut entries = opened.entries(&folder, usize::MAX).map_err(failure::for_io("list", path))?;
        entries.retain(|(name, entry)| {
            let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir());
            !name.starts_with(UNFINISHED) && (is_plain || opened.follow(&folder.join(name), entry).is_some())
        });
        let describe = |(name, entry): &(String, DirEntry)| {
            let path = folder.join(name);
            let metadata = opened.follow(&path, entry)?;
            let size = if metadata.is_file() { metadata.len() } else { 0 };
            Some(FileEntry { path: with_slashes(&path), is_dir: metadata.is_dir(), size })
        };
        let Page { items, next } = select_page((0..entries.len()).collect());
        Ok(Page { items: items.into_iter().filter_map(|at| describe(entries.get(at)?)).collect(), next })
    }

    /// Up to `limit` files, the shallowest first, without hidden entries, caches and installed packages.
    pub fn survey(&self, limit: usize) -> Survey {
        let Ok(opened) = self.open() else { return Survey::default() };
        let mut survey = Survey { files: Vec::new(), complete: true };
        let mut folders = VecDeque::from([PathBuf::from(".")]);
        let mut entries_seen = 0;
        while let Some(folder) = folders.pop_front() {
            if entries_seen >= SURVEY_ENTRIES {
                return Survey { complete: false, ..survey };
            }
            let Ok(entries) = opened.entries(&folder, SURVEY_FOLDER_ENTRIES) else {
                survey.complete = false;
                continue;
            };
            entries_seen += entries.len() + 1;
            if folder != Path::new(".") && entries.iter().any(|(name, _)| is_environment_marker(name)) {
                continue;
            }
            survey.complete &= entries.len() < SURVEY_FOLDER_ENTRIES;
            for (name, entry) in entries.iter().filter(|(name, _)| !is_skipped_by_default(name)) {
                let path = folder.join(name);
                // Links to folders are not entered: what they hold is found under its real name.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if let Some(metadata) = opened.follow(&path, entry).filter(Metadata::is_file) {
                    if survey.files.len() == limit {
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

impl OpenWorkspace {
    /// Up to `limit` entries of a folder, sorted by name, without the hidden paths.
    pub(crate) fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, DirEntry)>> {
        let named = |entry: DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry);
        let mut entries =
            self.dir.read_dir(folder)?.take(limit).map(|e| e.map(named)).collect::<io::Result<Vec<_>>>()?;
        if let Some(hidden) = &self.hidden {
            entries.retain(|(name, _)| !hidden.covers(&folder.join(name)));
        }
        entries.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
        Ok(entries)
    }

    /// The metadata of an entry or, for a link, of its target. `None` if the link may not be followed.
    pub(crate) fn follow(&self, path: &Path, entry: &DirEntry) -> Option<Metadata> {
        let metadata = entry.metadata().ok()?;
        if !metadata.is_symlink() {
            return Some(metadata);
        }
        match self.resolve("list", path).ok()? {
            ResolvedPath::Inside(place) => self.dir.metadata(place).ok(),
            // A link whose target is gone is still listed, so that opening it can explain what happened.
            ResolvedPath::Linked(link) => Some(link.target_metadata().map_or(metadata, Metadata::from_just_metadata)),
        }
    }
}

/// Whether listings and searches skip this name by default: dot files, caches and installed packages.
pub(crate) fn is_skipped_by_default(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__pycache__" | "node_modules" | "__MACOSX")
}

pub(crate) fn is_environment_marker(name: &str) -> bool {
    ENVIRONMENT_MARKS.contains(&name)
}
