//! The workspace on a real disk.

#![cfg(test)]

mod add;
mod attach;
mod cells;
mod edit;
mod files;
#[cfg(unix)]
mod links;
mod read;
mod search;

use std::{fmt::Debug, fs, path::PathBuf};

use assay_protocol::{ErrorKind, Result};
use assay_workspace::Workspace;
use tempfile::TempDir;

/// A temporary folder that holds a workspace, `ws`.
struct Disk {
    folder: TempDir,
    workspace: Workspace,
}

impl Disk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("ws")).unwrap();
        Self { workspace: Workspace::new(folder.path().join("ws")), folder }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    /// Hidden entries too.
    fn entries(&self) -> usize {
        fs::read_dir(self.at("ws")).unwrap().count()
    }
}

#[track_caller]
fn refused<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind == kind && error.message.contains(words), "{error:?} is not {kind:?} with {words:?}");
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}
