//! The files of a session: reading, writing and searching inside one folder, copying in, and opening scripts and notebooks.

pub mod figures;
pub mod notebooks;
pub mod tables;
mod add;
mod attach;
mod binary;
mod cells;
mod confine;
mod edit;
mod encoding;
mod example;
mod failure;
mod grep;
mod list;
mod mentions;
mod read;
mod sources;
mod sys;
mod walk;
mod write;

use std::path::{Path, PathBuf};

use assay_protocol::{Error, Result};

pub use attach::{Attachment, AttachmentContent};
pub use cells::{SourceCell, read_cells};
pub use example::{Example, example};
pub use grep::MatchedLine;
pub use list::{Survey, SurveyedFile};
pub use read::Excerpt;
pub use walk::{Found, SEARCH_TIME, SearchEnd};

/// A folder that no path given to it can leave, whatever links a cell has planted there.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// Touches nothing on disk: a folder that is gone is reported by the first call that needs it.
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The absolute, canonical path of a folder that the user named.
    pub fn existing_folder(path: &str) -> Result<PathBuf> {
        if path.trim().is_empty() {
            return Err(Error::invalid("The workspace's path is empty. Choose a folder."));
        }
        let failed = failure::of("work in", path);
        let folder = dunce::canonicalize(path).map_err(&failed)?;
        if !folder.is_dir() {
            return Err(Error::invalid(format!("Could not work in \"{path}\": it is a file. Choose a folder.")));
        }
        if folder.to_str().is_none() {
            return Err(Error::invalid(format!("Could not work in \"{path}\": its path is not Unicode. Rename it.")));
        }
        folder.read_dir().map_err(&failed)?;
        Ok(folder)
    }
}
