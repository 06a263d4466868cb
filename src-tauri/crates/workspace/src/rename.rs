//! Renames a file or folder, or moves it to the trash. Neither ever destroys anything.

use std::{io, path::Path};

use assay_protocol::{ErrorKind, Result};
use cap_std::fs::Dir;

use crate::{
    Workspace,
    confine::{OpenWorkspace, check_name, with_slashes},
    failure, sys,
};

impl Workspace {
    /// The normalised path of a file or folder, which need not exist. A link at its end is not followed.
    pub fn entry(&self, action: &str, path: &str) -> Result<String> {
        self.open()?.entry(action, path)
    }

    /// Creates any missing folders above `to`, which is relative to the workspace.
    pub fn rename(&self, path: &str, to: &str) -> Result<()> {
        let opened = self.open()?;
        let old = opened.entry("rename", path)?;
        let new = opened.entry("rename to", to)?;
        let refuse = |cause: &str| failure::refusal(ErrorKind::Invalid, "rename", path, cause);
        opened.dir.symlink_metadata(&old).map_err(failure::for_io("rename", path))?;
        if old == new {
            return Ok(());
        }
        if Path::new(&new).starts_with(&old) {
            return Err(refuse("it cannot go inside itself. Choose another place"));
        }
        let (old_folder, old_name) = split(&old);
        let (new_folder, new_name) = split(&new);
        check_name("rename to", new_name)?;
        let rename = || {
            opened.dir.create_dir_all(new_folder)?;
            let from = opened.dir.open_dir(old_folder)?;
            let to = opened.dir.open_dir(new_folder)?;
            // On a disk that ignores case, "A.csv" seems to exist already when "a.csv" is renamed to it.
            let only_case = old_folder == new_folder && old_name.to_lowercase() == new_name.to_lowercase();
            if only_case && to.exists(new_name) && !to.entries()?.flatten().any(|it| it.file_name() == new_name) {
                return from.rename(old_name, &to, new_name);
            }
            rename_if_free(&from, old_name, &to, new_name)
        };
        rename().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => refuse(&format!("the name \"{new}\" is taken. Choose another")),
            _ => failure::for_io("rename", path)(error),
        })
    }

    /// Moves a file or folder to the system's trash. For a link, the target stays.
    pub fn trash(&self, path: &str) -> Result<()> {
        let opened = self.open()?;
        let entry = opened.entry("trash", path)?;
        opened.dir.symlink_metadata(&entry).map_err(failure::for_io("trash", path))?;
        sys::trash(&opened.canonical.join(entry)).map_err(|error| {
            let cause = format!(
                "the system's trash cannot take it ({error}), so it stays where it is. Delete it in your file manager"
            );
            failure::refusal(ErrorKind::Unavailable, "trash", path, cause)
        })
    }
}

impl OpenWorkspace {
    fn entry(&self, action: &str, path: &str) -> Result<String> {
        let given = Path::new(path);
        let Some((folder, name)) = given.parent().zip(given.file_name()) else {
            return Err(failure::refusal(
                ErrorKind::Invalid,
                action,
                path,
                "it names no file or folder in the workspace",
            ));
        };
        // The refusal should name the whole path, and not only its folder.
        let folder = self.locate(action, folder).map_err(|error| self.locate(action, path).err().unwrap_or(error))?;
        Ok(with_slashes(&folder.join(name)))
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((".", path))
}

/// Renames, or fails with `AlreadyExists` if the new name is taken.
pub(crate) fn rename_if_free(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    match sys::rename_if_free(from, old, to, new) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
        outcome => return outcome,
    }
    // Making a hard link also fails if the name is taken. Folders, links and disks without hard links are left with a
    // check and then a rename, which is not atomic.
    if from.symlink_metadata(old)?.is_file() && from.hard_link(old, to, new).is_ok() {
        return from.remove_file(old).inspect_err(|_| drop(to.remove_file(new)));
    }
    if to.symlink_metadata(new).is_ok() { Err(io::ErrorKind::AlreadyExists.into()) } else { from.rename(old, to, new) }
}
