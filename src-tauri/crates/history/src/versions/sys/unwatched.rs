//! macOS and Windows cannot say that every event so far has been delivered, short of writing in the folder. They scan.

use std::{io, path::Path};

use super::Sign;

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
