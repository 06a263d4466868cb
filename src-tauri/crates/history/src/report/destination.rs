//! Writes a notebook or a report without losing what the file held before.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Result, SessionId};
use assay_store::{OutsideFile, Store, copy_and_hash};
use assay_workspace::notebooks::Draft;

/// The folder, inside the data folder, that keeps the files that exports replaced.
const REPLACED_FOLDER: &str = "replaced";

pub struct Destination<'a> {
    pub store: &'a Store,
    pub session_id: &'a SessionId,
    pub path: &'a Path,
    /// Whether the user has agreed to replace a file that has changed.
    pub overwrite: bool,
}

impl Destination<'_> {
    /// Writes the file and returns its path. Adds a note if a copy of an old file was kept.
    pub(super) fn save(&self, ending: &str, content: &[u8], notes: &mut Vec<String>) -> Result<PathBuf> {
        let draft = Draft::new(self.path, ending)?;
        // If the path has another extension, the export gets an unused name and replaces nothing.
        if self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)) && self.path.is_file() {
            notes.extend(self.keep_old_content()?);
        }
        let saved = draft.save(content)?;
        remember_file(self.store, self.session_id, &saved, true);
        Ok(saved)
    }

    /// Copies the file, unless it is this session's own last export.
    fn keep_old_content(&self) -> Result<Option<String>> {
        let shown = self.path.display();
        let failed = |error: io::Error| {
            Error::unavailable(format!(
                "Could not keep a copy of \"{shown}\" ({error}), so it was not replaced. Export under another name."
            ))
        };
        let (file, sha256) = identify(self.path).map_err(failed)?;
        match self.store.outside_file(self.session_id, &file)? {
            Some(known) if known.sha256 == sha256 && known.is_export => return Ok(None),
            Some(known) if known.sha256 != sha256 && !self.overwrite => {
                let last = if known.is_export { "exported" } else { "imported" };
                return Err(Error::busy(format!(
                    "\"{shown}\" has changed since this session {last} it, and the session lacks those changes. \
                     Export under another name, or overwrite it, which keeps a copy."
                )));
            }
            _ => {}
        }
        let folder = self.store.layout().home().join(REPLACED_FOLDER).join(&sha256[..12]);
        let copy = folder.join(self.path.file_name().unwrap_or_default());
        let keep = || {
            fs::create_dir_all(&folder)?;
            let mut kept = File::create(&copy)?;
            io::copy(&mut File::open(self.path)?, &mut kept)?;
            kept.sync_all()
        };
        keep().map_err(failed)?;
        Ok(Some(format!("The file that it replaced is kept as \"{}\".", copy.display())))
    }
}

/// Records the file's current hash. Without that record, an export over the file does not ask first, but still keeps a
/// copy.
pub fn remember_file(store: &Store, session_id: &SessionId, path: &Path, is_export: bool) {
    let found = identify(path).map_err(|error| Error::unavailable(error.to_string()));
    let stored =
        found.and_then(|(file, sha256)| store.set_outside_file(session_id, &file, &OutsideFile { sha256, is_export }));
    if let Err(error) = stored {
        tracing::warn!(%error, "could not record what an imported or exported file holds");
    }
}

/// The file's real path, and the hash of its content.
fn identify(path: &Path) -> io::Result<(String, String)> {
    let (sha256, _) = copy_and_hash(File::open(path)?, io::sink())?;
    Ok((path.canonicalize()?.to_string_lossy().into_owned(), sha256))
}
