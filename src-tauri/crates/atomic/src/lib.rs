//! Writes a file under a temporary name and then renames it, so that a crash or a full disk leaves the old file whole.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use cap_std::fs::{Dir, Metadata, OpenOptions, Permissions};
use tempfile::{NamedTempFile, TempPath};

/// Starts the name of every file or folder that is still being written. Listings and watchers skip such names.
pub const UNFINISHED: &str = ".assay-unfinished-";

/// Decides the new file's permissions, and what it may replace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Only its owner can read it.
    Private,
    /// It gets the permissions of any new file.
    Ordinary,
    /// As `Ordinary`, and it can be run.
    Program,
    /// One of the user's files. It keeps the old file's permissions. A read-only file, or anything but a file, is
    /// refused.
    Document,
    /// A file that may hold keys, and that the user also edits. It is private, and refuses what `Document` does. If its
    /// path is a link, as from a dotfiles folder, [`write`] replaces the link's target.
    Settings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// The content reaches the disk before the rename, so a power cut leaves either the old file or the new one.
    Synced,
    /// For a file that can be made again, or that the caller syncs later.
    Unsynced,
}

/// Replaces or creates the file at `path` with what `fill` writes. Its folder must exist. After an error, the old file
/// is unchanged and the temporary one is gone.
pub fn write(
    path: &Path,
    kind: FileKind,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = Draft::new(path, kind, durability)?;
    fill(draft.file.as_file_mut())?;
    draft.replace()
}

/// As [`write`], for a `path` relative to `root`. No link can lead the write outside `root`.
pub fn write_inside(
    root: &Dir,
    path: &Path,
    kind: FileKind,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
    let folder = root.open_dir(folder_of(path))?;
    let permissions = permissions_to_keep(kind, || root.metadata(path))?;
    // `tempfile` only picks the name here. Its own renaming and cleaning up would go by path, and not through `root`.
    let create = |draft: &Path| {
        let draft_name = draft.file_name().unwrap_or_default().to_owned();
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, initial_mode(kind, permissions.as_ref()));
        Ok((folder.open_with(&draft_name, options.write(true).create_new(true))?.into_std(), draft_name))
    };
    let (mut file, draft_name) =
        tempfile::Builder::new().prefix(UNFINISHED).disable_cleanup(true).make_in("/", create)?.into_file();
    restore_permissions(&file, permissions);
    let filled = fill(&mut file).and_then(|()| sync(&file, durability));
    drop(file);
    let outcome = filled.and_then(|()| folder.rename(&draft_name, &folder, name));
    if outcome.is_err() {
        let _ = folder.remove_file(&draft_name);
    }
    outcome
}

/// The steps of [`write`], for a caller that fills the file over time or must not replace one. Dropping it deletes it.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    durability: Durability,
}

impl Draft {
    /// Creates an empty temporary file beside `path`.
    pub fn new(path: &Path, kind: FileKind, durability: Durability) -> io::Result<Self> {
        let target = match kind {
            FileKind::Settings => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            _ => path.to_owned(),
        };
        let permissions = permissions_to_keep(kind, || fs::metadata(&target).map(Metadata::from_just_metadata))?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, initial_mode(kind, permissions.as_ref()));
        options.read(true).write(true).create_new(true);
        let file =
            tempfile::Builder::new().prefix(UNFINISHED).make_in(folder_of(&target), |draft| options.open(draft))?;
        restore_permissions(file.as_file(), permissions);
        Ok(Self { file, target, durability })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Moves the file to its path, replacing what is there.
    pub fn replace(self) -> io::Result<()> {
        Ok(close(self.file, self.durability)?.persist(self.target)?)
    }

    /// Moves the file to the first of `paths` that is not in use, and returns that path. If all are in use, the error
    /// is
    /// `AlreadyExists`.
    pub fn create_new(self, paths: impl IntoIterator<Item = PathBuf>) -> io::Result<PathBuf> {
        let mut draft = close(self.file, self.durability)?;
        for path in paths {
            match draft.persist_noclobber(&path) {
                Ok(()) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.path,
                Err(other) => return Err(other.error),
            }
        }
        Err(io::ErrorKind::AlreadyExists.into())
    }
}

/// Closes the file before it is renamed, because a program cannot be started while it is open for writing.
fn close(file: NamedTempFile, durability: Durability) -> io::Result<TempPath> {
    sync(file.as_file(), durability)?;
    Ok(file.into_temp_path())
}

fn sync(file: &File, durability: Durability) -> io::Result<()> {
    match durability {
        Durability::Synced => file.sync_all(),
        Durability::Unsynced => Ok(()),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Checks that the old file may be replaced, and returns its permissions if the new file is to keep them.
fn permissions_to_keep(
    kind: FileKind,
    old_metadata: impl FnOnce() -> io::Result<Metadata>,
) -> io::Result<Option<Permissions>> {
    if matches!(kind, FileKind::Private | FileKind::Ordinary | FileKind::Program) {
        return Ok(None);
    }
    let old = match old_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if old.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !old.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a pipe, a socket or a device, not a file"));
    }
    // Renaming over a file needs no permission to write to it, so the user's protection must be checked here.
    if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    Ok((kind == FileKind::Document).then(|| old.permissions()))
}

/// The mode to create the file with, so that it is never more widely readable than it will be in the end.
#[cfg(unix)]
fn initial_mode(kind: FileKind, kept: Option<&Permissions>) -> u32 {
    match (kind, kept) {
        (FileKind::Private | FileKind::Settings, _) => 0o600,
        (FileKind::Program, _) => 0o755,
        (_, Some(kept)) => cap_std::fs::PermissionsExt::mode(kept) & 0o777,
        (_, None) => 0o666,
    }
}

/// Restores the bits that the umask removed. A failure is ignored, because not every file system has permissions.
fn restore_permissions(file: &File, kept: Option<Permissions>) {
    if let Some(kept) = kept {
        let _ = kept.into_std(file).and_then(|permissions| file.set_permissions(permissions));
    }
}
