//! Asks Git where a repository is, and for its HEAD and settings. None of these commands reads the index or runs a program.

use std::{
    env,
    path::{Path, PathBuf},
};

use assay_protocol::limits::MIB;

use super::program::{self, Git};

pub struct Repository {
    pub git: Git,
    /// The top of the work tree.
    pub top: PathBuf,
    /// Holds the index. In a linked work tree, it differs from `common_folder`.
    pub own_folder: PathBuf,
    /// Holds the objects and the hooks.
    pub common_folder: PathBuf,
    /// The path from `top` to the folder that was asked about. It is empty, or ends in a slash.
    pub prefix: String,
}

pub struct Setting {
    /// The file that sets it.
    pub file: PathBuf,
    /// In lower case, but for a subsection.
    pub key: String,
    pub value: String,
}

impl Repository {
    /// The repository whose work tree holds `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        let folder = dunce::canonicalize(folder).ok()?;
        // Most workspaces are in no repository, and this finds that out without a process.
        folder.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
        let git = Git::in_folder(&folder)?;
        let answer =
            ask(&git, &["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix"])?;
        let [top, own_folder, common_folder, prefix] = answer.lines().collect::<Vec<_>>()[..] else { return None };
        let top = dunce::canonicalize(top).ok()?;
        if !folder.starts_with(&top) {
            return None;
        }
        let common_folder = dunce::canonicalize(folder.join(common_folder)).ok()?;
        Some(Self { git, top, own_folder: own_folder.into(), common_folder, prefix: prefix.to_owned() })
    }

    pub fn head(&self) -> Option<String> {
        Some(ask(&self.git, &["rev-parse", "--quiet", "--verify", "HEAD"])?.trim().to_owned())
    }

    pub fn branch(&self) -> Option<String> {
        let reference = ask(&self.git, &["symbolic-ref", "--quiet", "HEAD"])?;
        Some(reference.trim().strip_prefix("refs/heads/")?.to_owned())
    }

    /// The system's, the user's and the repository's settings, in that order.
    pub fn settings(&self) -> Vec<Setting> {
        let listing = ask(&self.git, &["config", "--list", "--null", "--show-origin"]).unwrap_or_default();
        let mut fields = listing.split_terminator('\0');
        let mut settings = Vec::new();
        while let (Some(origin), Some(entry)) = (fields.next(), fields.next()) {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            let file = self.top.join(origin.strip_prefix("file:").unwrap_or(origin));
            settings.push(Setting { file, key: key.to_owned(), value: value.to_owned() });
        }
        settings
    }
}

fn ask(git: &Git, arguments: &[&str]) -> Option<String> {
    let output = program::run(git.command().args(arguments), MIB).ok()??;
    Some(String::from_utf8_lossy(&output.bytes).into_owned())
}

/// A path from Git's settings, which is relative to `base` unless it starts from the home folder.
pub fn setting_path(value: &str, base: &Path) -> PathBuf {
    match (value.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => base.join(value),
    }
}
