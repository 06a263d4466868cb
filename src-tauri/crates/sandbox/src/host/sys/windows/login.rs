//! Windows has no login shell.

use std::path::PathBuf;

/// An app opened from the desktop already has the user's whole `PATH`.
pub fn login_folders() -> Vec<PathBuf> {
    Vec::new()
}

pub fn last_login_folders() -> Vec<PathBuf> {
    Vec::new()
}
