//! macOS and Windows cannot say that every event so far has been delivered, short of writing in the folder. They scan.

use std::{io, path::Path};

use super::{Handle, Sign};

/// Here the workers say what they have open.
pub fn files_open_for_writing(_launcher_id: u32) -> Option<Vec<Handle>> {
    None
}

pub fn has_subprocesses(_launcher_id: u32) -> bool {
    false
}

pub enum Watcher {}

impl Watcher {
    pub fn new(_root: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn watch(&mut self, _folder: &str) -> io::Result<()> {
        match *self {}
    }

    pub fn forget(&mut self, _folder: &str) {
        match *self {}
    }

    pub fn drain(&mut self) -> Vec<(String, Sign)> {
        match *self {}
    }
}
