//! Where programs are found on Linux and macOS.

use std::{env, path::PathBuf};

pub(crate) fn file_names(program: &str) -> Vec<String> {
    vec![program.to_owned()]
}

/// Where installers put `npx`, `uvx` and `docker`. An app opened from the desktop lacks them on its `PATH`.
pub(crate) fn usual_folders() -> Vec<PathBuf> {
    let own = [".local/bin", ".cargo/bin", ".volta/bin", ".bun/bin"].map(|name| Some(env::home_dir()?.join(name)));
    let shared = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
    own.into_iter().flatten().chain(shared).collect()
}
