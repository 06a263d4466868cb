//! A download in progress. It is written in a hidden folder, then moved into the workspace without replacing any file.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use assay_protocol::{ErrorKind, Result};
use cap_std::fs::Dir;

use crate::{
    Workspace,
    confine::{OpenWorkspace, check_name, unfinished_name, with_slashes},
    failure,
    rename::rename_if_free,
    staging::{clear_abandoned, numbered},
};

const DRAFT: &str = "draft";

/// A file that is still being written. Dropping it deletes what was written.
pub struct IncomingFile {
    opened: OpenWorkspace,
    folder: String,
}

impl Workspace {
    /// Starts a new file, and also returns the handle to write it through.
    pub fn incoming(&self) -> Result<(IncomingFile, File)> {
        let incoming = IncomingFile { opened: self.open()?, folder: unfinished_name() };
        let root = &incoming.opened.dir;
        let folder = Path::new(&incoming.folder);
        clear_abandoned(root);
        let file = root.create_dir(folder).and_then(|()| root.create(folder.join(DRAFT)));
        Ok((incoming, file.map_err(failure::for_io("write to", self.root.display()))?.into_std()))
    }
}

impl IncomingFile {
    /// Moves the file to `path`, and returns the path that it got. An identical file there is left as it is. If a
    /// different file is there, the new one gets a numbered name such as "a (2).cif", or with `is_exact` is refused.
    pub fn finish(self, path: &str, is_exact: bool) -> Result<String> {
        let root = &self.opened.dir;
        let target = self.opened.locate("write", path)?;
        let wanted = target.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        check_name("write", wanted)?;
        let move_into_place = || {
            let parent = target.parent().unwrap_or(Path::new("."));
            root.create_dir_all(parent)?;
            let from = root.open_dir(&self.folder)?;
            let to = root.open_dir(parent)?;
            let mut name = wanted.to_owned();
            let mut number = 1;
            loop {
                match rename_if_free(&from, DRAFT, &to, &name) {
                    Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                    Err(_) if !has_same_content(&from, &to, &name).unwrap_or(false) => number += 1,
                    _ => return Ok(Some(with_slashes(&parent.join(name)))),
                }
                if is_exact {
                    return Ok(None);
                }
                name = numbered(wanted, false, number);
            }
        };
        move_into_place().map_err(failure::for_io("write", path))?.ok_or_else(|| {
            failure::refusal(ErrorKind::Invalid, "write", path, "a different file is there. Give another path, or none")
        })
    }
}

impl Drop for IncomingFile {
    fn drop(&mut self) {
        let _ = self.opened.dir.remove_dir_all(&self.folder);
    }
}

fn has_same_content(from: &Dir, to: &Dir, name: &str) -> io::Result<bool> {
    let existing = to.symlink_metadata(name)?;
    if !existing.is_file() || existing.len() != from.metadata(DRAFT)?.len() {
        return Ok(false);
    }
    let mut new = BufReader::new(from.open(DRAFT)?);
    let mut old = to.open(name)?;
    let mut old_bytes = Vec::new();
    loop {
        let new_bytes = new.fill_buf()?;
        old_bytes.resize(new_bytes.len(), 0);
        old.read_exact(&mut old_bytes)?;
        if new_bytes.is_empty() || new_bytes != old_bytes {
            return Ok(new_bytes.is_empty());
        }
        new.consume(old_bytes.len());
    }
}
