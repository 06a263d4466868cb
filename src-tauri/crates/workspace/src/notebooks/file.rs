//! Reads and replaces the bytes of a notebook file.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{ErrorKind, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::read::check_size;
use crate::{Workspace, failure};

/// The coarsest clock of a common file system. A second write within it could leave the same stamp.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Tells cheaply that a file has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    pub size: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl FileStamp {
    fn of(file: &Metadata) -> Self {
        // Earlier times cannot be serialized.
        let storable = |time: io::Result<SystemTime>| time.ok().filter(|time| *time >= SystemTime::UNIX_EPOCH);
        Self { size: file.len(), modified: storable(file.modified()), created: storable(file.created()) }
    }

    /// `None` if nothing can be found at the path.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    fn is_settled(&self) -> bool {
        self.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > CLOCK_STEP)
    }
}

pub struct FileBytes {
    pub bytes: Vec<u8>,
    /// From before the bytes were read.
    pub stamp: FileStamp,
    /// Whether any write after that would have changed the stamp.
    pub is_settled: bool,
}

impl FileBytes {
    pub(super) fn read(file: File, path: &Path) -> Result<Self> {
        let failed = failure::for_io("open", path.display());
        let metadata = file.metadata().map_err(&failed)?;
        failure::require_file(metadata.is_file(), metadata.is_dir()).map_err(&failed)?;
        check_size(path, metadata.len())?;
        let stamp = FileStamp::of(&metadata);
        let is_settled = stamp.is_settled();
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes).map_err(&failed)?;
        Ok(Self { bytes, stamp, is_settled })
    }

    pub fn sha256(&self) -> String {
        sha256(&self.bytes)
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The real path of a file that the user named.
pub fn existing_notebook(path: &str) -> Result<PathBuf> {
    let real = dunce::canonicalize(path).map_err(failure::for_io("open", path))?;
    if real.to_str().is_none() {
        return Err(failure::refusal(ErrorKind::Invalid, "open", path, "its path is not Unicode. Rename it"));
    }
    Ok(real)
}

impl Workspace {
    /// `path` is absolute, and in the workspace.
    pub fn read_notebook(&self, path: &Path) -> Result<FileBytes> {
        FileBytes::read(self.open()?.file("open", path)?, path)
    }

    /// Replaces the file in one step. It fails as `busy` unless the file still has the stamp `expected`, or is still
    /// missing, when the new content has reached the disk.
    pub fn write_notebook(&self, path: &Path, bytes: &[u8], expected: Option<FileStamp>) -> Result<()> {
        let failed = failure::for_io("save", path.display());
        check_size(path, bytes.len() as u64)?;
        let opened = self.open()?;
        let target = opened.locate("save", path)?;
        let mut has_changed = false;
        let fill = |file: &mut File| {
            file.write_all(bytes)?;
            file.sync_all()?;
            has_changed = FileStamp::at(path) != expected;
            if has_changed { Err(io::ErrorKind::ResourceBusy.into()) } else { Ok(()) }
        };
        opened.dir.create_dir_all(target.parent().unwrap_or(&target)).map_err(&failed)?;
        let written = assay_atomic::write_inside(&opened.dir, &target, FileKind::Document, Durability::Unsynced, fill);
        if has_changed {
            return Err(failure::refusal(
                ErrorKind::Busy,
                "save",
                path.display(),
                "it has just changed on disk. Save again",
            ));
        }
        written.map_err(failed)
    }
}
