//! A file that arrives piece by piece, out of sight, and then takes the place of no other.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use assay_protocol::{ErrorKind, Result};
use cap_std::fs::Dir;

use crate::{
    Workspace,
    confine::{Confined, check_name, unfinished_name, with_slashes},
    failure,
    rename::rename_if_free,
    staging::{clear_abandoned, numbered},
};

const DRAFT: &str = "draft";

/// Dropping it removes what has arrived.
pub struct Incoming {
    confined: Confined,
    folder: String,
}

impl Workspace {
    /// With the file to write to.
    pub fn incoming(&self) -> Result<(Incoming, File)> {
        let incoming = Incoming { confined: self.open()?, folder: unfinished_name() };
        let (root, folder) = (&incoming.confined.dir, Path::new(&incoming.folder));
        clear_abandoned(root);
        let file = root.create_dir(folder).and_then(|()| root.create(folder.join(DRAFT)));
        Ok((incoming, file.map_err(failure::of("write to", self.root.display()))?.into_std()))
    }
}

impl Incoming {
    /// Returns where it landed. The same bytes at `path` are left as they are. If others are there, it lands beside
    /// them, as "a (2).cif", or with `is_exact` is refused.
    pub fn land(self, path: &str, is_exact: bool) -> Result<String> {
        let (root, target) = (&self.confined.dir, self.confined.locate("write", path)?);
        let wanted = target.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        check_name("write", wanted)?;
        let land = || {
            let parent = target.parent().unwrap_or(Path::new("."));
            root.create_dir_all(parent)?;
            let (from, to) = (root.open_dir(&self.folder)?, root.open_dir(parent)?);
            let (mut name, mut number) = (wanted.to_owned(), 1);
            loop {
                match rename_if_free(&from, DRAFT, &to, &name) {
                    Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                    Err(_) if !is_same(&from, &to, &name).unwrap_or(false) => number += 1,
                    _ => return Ok(Some(with_slashes(&parent.join(name)))),
                }
                if is_exact {
                    return Ok(None);
                }
                name = numbered(wanted, false, number);
            }
        };
        land().map_err(failure::of("write", path))?.ok_or_else(|| {
            failure::refusal(ErrorKind::Invalid, "write", path, "a different file is there. Give another path, or none")
        })
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        let _ = self.confined.dir.remove_dir_all(&self.folder);
    }
}

fn is_same(from: &Dir, to: &Dir, name: &str) -> io::Result<bool> {
    let there = to.symlink_metadata(name)?;
    if !there.is_file() || there.len() != from.metadata(DRAFT)?.len() {
        return Ok(false);
    }
    let (mut new, mut old, mut piece) = (BufReader::new(from.open(DRAFT)?), to.open(name)?, Vec::new());
    loop {
        let ahead = new.fill_buf()?;
        piece.resize(ahead.len(), 0);
        old.read_exact(&mut piece)?;
        if ahead.is_empty() || ahead != piece {
            return Ok(ahead.is_empty());
        }
        new.consume(piece.len());
    }
}
