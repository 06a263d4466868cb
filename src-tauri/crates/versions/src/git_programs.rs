//! The paths in a workspace from which the user's own `git`, outside the sandbox, would take commands.

use std::path::{Path, PathBuf};

use crate::{
    Risk, RiskKind,
    paths::{self, ROOT},
};

/// Git takes a folder that has either of these for a repository, and obeys the settings that it finds there.
const REPOSITORY_MARKS: [&str; 2] = [".git", "HEAD"];

pub struct GitPrograms {
    root: PathBuf,
    /// Hooks and files of settings outside `.git`. Some may not exist yet.
    paths: Vec<String>,
}

impl GitPrograms {
    /// In a repository, it runs `git`.
    pub fn find(root: &Path) -> Self {
        Self { root: root.to_owned(), paths: assay_workspace::git::commit_programs(root) }
    }

    pub fn existing(&self) -> impl Iterator<Item = &String> {
        self.paths.iter().filter(|path| self.root.join(path).exists())
    }

    /// The risk of making, changing or removing `path`. A folder around a hook counts, since a rename can replace it.
    pub fn risk_of(&self, path: &str) -> Option<Risk> {
        let kind = RiskKind::GitProgram;
        if let Some(mark) = REPOSITORY_MARKS.iter().find(|mark| path.eq_ignore_ascii_case(mark)) {
            // A `.git` that exists is a risk as a repository.
            let is_covered = *mark == ".git" && self.root.join(path).symlink_metadata().is_ok();
            return (!is_covered).then(|| Risk { kind, path: path.to_owned() });
        }
        let is_touched =
            |program: &&String| paths::is_within(path, program) || (path != ROOT && paths::is_within(program, path));
        self.paths.iter().find(is_touched).map(|program| Risk { kind, path: program.clone() })
    }

    /// Whether a new file beside `path` could be one of the programs, or a folder on the way to one.
    pub fn could_be_made_beside(&self, path: &str) -> bool {
        let folder = paths::parent(path);
        self.paths.iter().any(|program| {
            let is_missing_here = |part: &str| paths::parent(part) == folder && !self.root.join(part).exists();
            // The sandbox asks about every name that starts with a dot.
            let is_visible = |part: &&str| !part.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
            paths::is_within(folder, program) || paths::ancestors(program).filter(is_visible).any(is_missing_here)
        })
    }
}
