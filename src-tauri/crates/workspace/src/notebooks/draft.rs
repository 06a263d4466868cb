//! Names and writes an exported file. It appears in one step, so a crash or a full disk leaves the old file whole.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{Error, Result};

use crate::{Workspace, failure, sys};

/// An export that is being written. Dropping it deletes it.
pub struct Draft {
    file: assay_atomic::Draft,
    target: PathBuf,
    /// Only a file that the user named may be replaced.
    is_named: bool,
}

impl Draft {
    /// Starts an export to `path` if that ends in `.ending`, and otherwise to an unused name beside it that does.
    pub fn new(path: &Path, ending: &str) -> Result<Self> {
        if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::invalid(format!("Could not write \"{}\": name a file to export to.", path.display())));
        }
        let failed = failure::for_io("write", path.display());
        let mut target = std::path::absolute(path).map_err(&failed)?;
        let has = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let is_named = has(ending);
        if has("ipynb") && !is_named {
            target.set_extension(ending);
        } else if !is_named {
            target.add_extension(ending);
        }
        let kind = if is_named { FileKind::Document } else { FileKind::Ordinary };
        let file = assay_atomic::Draft::new(&target, kind, Durability::Synced).map_err(&failed)?;
        Ok(Self { file, target, is_named })
    }

    pub fn file(&self) -> &File {
        self.file.file()
    }

    pub fn failed(&self, error: io::Error) -> Error {
        failure::for_io("write", self.target.display())(error)
    }

    pub fn save(self, content: &[u8]) -> Result<PathBuf> {
        self.file().write_all(content).map_err(|error| self.failed(error))?;
        self.finish()
    }

    /// Moves the file into place, and returns its path.
    pub fn finish(self) -> Result<PathBuf> {
        let Self { file, target, is_named } = self;
        let failed = failure::for_io("write", target.display());
        if is_named {
            file.replace().map_err(failed)?;
            return Ok(target.clone());
        }
        let stem = target.file_stem().unwrap_or_default().display();
        let ending = target.extension().unwrap_or_default().display();
        let numbered = (2..).map(|number| target.with_file_name(format!("{stem} {number}.{ending}")));
        file.create_new(std::iter::once(target.clone()).chain(numbered)).map_err(failed)
    }
}

impl Workspace {
    /// Opens a plain file inside the workspace. No link leads out of it, not even one that the user added.
    pub fn open_to_export(&self, path: &str) -> Result<File> {
        let failed = failure::for_io("read", path);
        let file = sys::open_inside(&self.open()?.dir, Path::new(path)).map_err(&failed)?;
        let metadata = file.metadata().map_err(&failed)?;
        failure::require_file(metadata.is_file(), metadata.is_dir()).map_err(&failed)?;
        Ok(file)
    }
}
