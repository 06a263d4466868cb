//! An export under way. It takes its place in one step, so a crash or a full disk leaves the old file whole.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Result};
use tempfile::NamedTempFile;

use crate::{Workspace, confine::UNFINISHED, failure, sys};

pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    /// Only a file that the user named may be replaced.
    is_named: bool,
}

impl Draft {
    /// For `path` if it ends in `.ending`, and otherwise for a free name beside it that does.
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
        let folder = target.parent().unwrap_or(&target);
        // Not `tempfile_in`, whose files only their owner can read.
        let made = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path));
        let file = made.map_err(&failed)?;
        if let Some(old) = fs::metadata(&target).ok().filter(|_| is_named) {
            failure::require_file(old.is_file(), old.is_dir()).map_err(&failed)?;
            if old.permissions().readonly() {
                return Err(failed(io::ErrorKind::PermissionDenied.into()));
            }
            // Not every file system has permissions.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { file, target, is_named })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn failed(&self, error: io::Error) -> Error {
        failure::for_io("write", self.target.display())(error)
    }

    pub fn save(self, content: &[u8]) -> Result<PathBuf> {
        self.file().write_all(content).map_err(|error| self.failed(error))?;
        self.finish()
    }

    /// Returns where it is.
    pub fn finish(self) -> Result<PathBuf> {
        let Self { mut file, target, is_named } = self;
        let failed = failure::for_io("write", target.display());
        file.as_file().sync_all().map_err(&failed)?;
        let stem = target.file_stem().unwrap_or_default();
        let ending = target.extension().unwrap_or_default();
        let mut place = target.clone();
        let mut number = 1;
        loop {
            match if is_named { file.persist(&place) } else { file.persist_noclobber(&place) } {
                Ok(_) => return Ok(place),
                Err(taken) if !is_named && taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(other) => return Err(failed(other.error)),
            }
            number += 1;
            place.set_file_name(format!("{} {number}.{}", stem.display(), ending.display()));
        }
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
