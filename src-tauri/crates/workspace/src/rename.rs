//! Renames a file or folder, or moves it to the trash. Neither ever destroys anything.

use std::{io, path::Path};

use assay_protocol::{ErrorKind, Result};
use cap_std::fs::Dir;

use crate::{
    Workspace,
    confine::{Confined, check_name, with_slashes},
    failure, sys,
};

impl Workspace {
    /// The one spelling of a path. A link at its end stands for itself, and it need not exist.
    pub fn entry(&self, action: &str, path: &str) -> Result<String> {
        self.open()?.entry(action, path)
    }

    /// Makes the folders on the way to `to`, which is relative to the workspace.
    pub fn rename(&self, path: &str, to: &str) -> Result<()> {
        let confined = self.open()?;
        let (old, new) = (confined.entry("rename", path)?, confined.entry("rename to", to)?);
        let refuse = |cause: &str| failure::refusal(ErrorKind::Invalid, "rename", path, cause);
        confined.dir.symlink_metadata(&old).map_err(failure::of("rename", path))?;
        if old == new {
            return Ok(());
        }
        if Path::new(&new).starts_with(&old) {
            return Err(refuse("it cannot go inside itself. Choose another place"));
        }
        let ((old_folder, old_name), (new_folder, new_name)) = (split(&old), split(&new));
        check_name("rename to", new_name)?;
        let rename = || {
            confined.dir.create_dir_all(new_folder)?;
            let (from, to) = (confined.dir.open_dir(old_folder)?, confined.dir.open_dir(new_folder)?);
            // Where case is ignored, "A.csv" seems taken by the very "a.csv" that is to become it.
            let only_case = old_folder == new_folder && old_name.to_lowercase() == new_name.to_lowercase();
            if only_case && to.exists(new_name) && !to.entries()?.flatten().any(|it| it.file_name() == new_name) {
                return from.rename(old_name, &to, new_name);
            }
            rename_if_free(&from, old_name, &to, new_name)
        };
        rename().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => refuse(&format!("the name \"{new}\" is taken. Choose another")),
            _ => failure::of("rename", path)(error),
        })
    }

    /// Of a link, only the link goes.
    pub fn trash(&self, path: &str) -> Result<()> {
        let confined = self.open()?;
        let entry = confined.entry("trash", path)?;
        confined.dir.symlink_metadata(&entry).map_err(failure::of("trash", path))?;
        sys::trash(&confined.canonical.join(entry)).map_err(|error| {
            let cause = format!(
                "the system's trash cannot take it ({error}), so it stays where it is. Delete it in your file manager"
            );
            failure::refusal(ErrorKind::Unavailable, "trash", path, cause)
        })
    }
}

impl Confined {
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

pub(crate) fn rename_if_free(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    match sys::rename_if_free(from, old, to, new) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
        outcome => return outcome,
    }
    // A hard link never replaces either. Only folders, links, and disks without hard links must look and then leap.
    if from.symlink_metadata(old)?.is_file() && from.hard_link(old, to, new).is_ok() {
        return from.remove_file(old).inspect_err(|_| drop(to.remove_file(new)));
    }
    if to.symlink_metadata(new).is_ok() { Err(io::ErrorKind::AlreadyExists.into()) } else { from.rename(old, to, new) }
}
