//! Where programs are found on Windows.

use std::{env, path::PathBuf};

/// `npx` is `npx.cmd`. The bare name comes last, because Node puts a shell script of that name beside it.
pub(crate) fn file_names(program: &str) -> Vec<String> {
    [".exe", ".cmd", ".bat", ""].map(|ending| format!("{program}{ending}")).into()
}

pub(crate) fn usual_folders() -> Vec<PathBuf> {
    env::home_dir().map(|home| home.join(".local").join("bin")).into_iter().collect()
}
