//! The files of a session: reading and writing inside one folder, copying in, and opening scripts and notebooks.

mod add;
mod binary;
mod cells;
mod confine;
mod encoding;
mod example;
mod failure;
mod list;
mod read;
mod sources;
mod sys;
mod write;

use std::path::{Path, PathBuf};

use assay_protocol::{Error, Result};

pub use cells::{SourceCell, read_cells};
pub use example::{Example, example};
pub use list::{Survey, SurveyedFile};
pub use read::Excerpt;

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
