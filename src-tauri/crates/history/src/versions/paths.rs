//! Paths in a workspace, as the API spells them, and which of them have no versions.

use std::{
    collections::BTreeMap,
    path::{Component, Path},
};

pub(super) use assay_workspace::UNFINISHED;

pub const ROOT: &str = ".";

const LEFT_OUT: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".venv",
    ".pixi",
    ".tox",
    "node_modules",
    "__pycache__",
    ".cache",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".Rproj.user",
    ".DS_Store",
];

pub(crate) fn is_left_out(path: &str) -> bool {
    path.split('/').any(|name| LEFT_OUT.contains(&name) || name.starts_with(UNFINISHED))
        || is_within(path, "renv/library")
}

/// Whether it is `folder`, or in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder == ROOT || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder == ROOT { name.to_owned() } else { format!("{folder}/{name}") }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(ROOT, |(folder, _)| folder)
}

/// The path itself, then each folder around it.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (*path != ROOT).then(|| parent(path)))
}

pub(super) fn keys_within<'a, T>(map: &'a BTreeMap<String, T>, folder: &'a str) -> impl Iterator<Item = &'a String> {
    let prefix = if folder == ROOT { "" } else { folder };
    let near = map.range(prefix.to_owned()..).map(|(path, _)| path).take_while(move |path| path.starts_with(prefix));
    near.filter(move |path| is_within(path, folder))
}

/// By its text alone. `None` if it leads outside.
pub fn relative(root: &Path, path: impl AsRef<Path>) -> Option<String> {
    let (path, mut names) = (path.as_ref(), Vec::new());
    for part in path.strip_prefix(root).unwrap_or(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(names.pop()?),
            Component::Normal(name) => names.push(name.to_str()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(if names.is_empty() { ROOT.to_owned() } else { names.join("/") })
}
