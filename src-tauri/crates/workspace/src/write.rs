//! Replaces a file in one step, so that a crash or a full disk leaves the old one whole.

use std::{
    io::{self, Write},
    path::Path,
};

use assay_protocol::Result;
use cap_std::fs::{Dir, OpenOptions, Permissions};

use crate::{Workspace, confine::unfinished_name, failure};

impl Workspace {
    /// Makes the folders on the way. A file that is replaced keeps its permissions; a read-only one is refused.
    pub fn write_text(&self, path: &str, content: &str) -> Result<()> {
        let opened = self.open()?;
        let target = opened.locate("write", path)?;
        let written = if path.ends_with(std::path::is_separator) {
            Err(io::ErrorKind::IsADirectory.into())
        } else {
            replace(&opened.dir, &target, content.as_bytes())
        };
        written.map_err(failure::for_io("write", path))
    }
}

pub(crate) fn replace(root: &Dir, target: &Path, content: &[u8]) -> io::Result<()> {
    let permissions = permissions_to_keep(root, target)?;
    let (parent, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    root.create_dir_all(parent)?;
    let folder = root.open_dir(parent)?;
    let draft = unfinished_name();
    let write = || {
        let mut file = folder.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        file.write_all(content)?;
        file.sync_all()
    };
    write().and_then(|()| folder.rename(&draft, &folder, name)).inspect_err(|_| drop(folder.remove_file(&draft)))
}

fn permissions_to_keep(root: &Dir, target: &Path) -> io::Result<Option<Permissions>> {
    let old = match root.metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    failure::require_file(old.is_file(), old.is_dir())?;
    // Renaming over a file needs no right to write to it, so the user's protection must be honoured here.
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(Some(old.permissions()))
}
