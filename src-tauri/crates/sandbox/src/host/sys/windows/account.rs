//! The user's home folder and private temporary folders.

use std::{io, path::PathBuf};

use tempfile::TempDir;

pub fn account_home() -> Option<PathBuf> {
    std::env::home_dir()
}

pub fn private_folder() -> io::Result<TempDir> {
    TempDir::with_prefix("assay-")
}
