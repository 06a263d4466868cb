//! Hides from the file tools the paths that the sandbox hides from cells, such as `~/.ssh`.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use crate::Workspace;

/// The cause that an error gives for a hidden path.
pub(crate) const CAUSE: &str = "it is a place for keys, or Assay's own data, which Assay keeps from cells and tools";

type LazySort = Box<dyn FnOnce() -> SortedPaths + Send>;

#[derive(Clone)]
pub(crate) struct HiddenPaths(Arc<LazyLock<SortedPaths, LazySort>>);

struct SortedPaths {
    /// The hidden paths in the workspace, relative to it. A hidden folder that contains the workspace is ignored.
    inside: Vec<PathBuf>,
    /// The others, absolute.
    outside: Vec<PathBuf>,
}

impl fmt::Debug for HiddenPaths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("HiddenPaths")
    }
}

impl Workspace {
    /// `find` gives absolute paths, which need not exist yet. It is called once, when a path is first used.
    pub fn with_hidden(self, find: impl FnOnce() -> Vec<PathBuf> + Send + 'static) -> Self {
        let root = self.root.clone();
        let sort_paths = move || {
            let root = dunce::canonicalize(&root).unwrap_or(root);
            let mut paths = SortedPaths { inside: Vec::new(), outside: Vec::new() };
            for path in find() {
                let real = if path.exists() { dunce::canonicalize(&path).ok() } else { None };
                let path = real.unwrap_or_else(|| dunce::simplified(&path).to_owned());
                match path.strip_prefix(&root) {
                    Ok(relative) => paths.inside.push(relative.to_owned()),
                    Err(_) if root.starts_with(&path) => {}
                    Err(_) => paths.outside.push(path),
                }
            }
            paths
        };
        Self { hidden: Some(HiddenPaths(Arc::new(LazyLock::new(Box::new(sort_paths))))), ..self }
    }

    /// Whether this path, which is relative and spelled as on disk, is or lies in a hidden place. Links are not
    /// followed.
    pub fn is_hidden(&self, path: impl AsRef<Path>) -> bool {
        self.hidden.as_ref().is_some_and(|hidden| hidden.covers(path.as_ref()))
    }
}

impl HiddenPaths {
    /// Whether a path relative to the workspace is hidden.
    pub fn covers(&self, relative: &Path) -> bool {
        let relative = relative.strip_prefix(".").unwrap_or(relative);
        self.0.inside.iter().any(|hidden| relative.starts_with(hidden))
    }

    /// As `covers`, for an absolute path as it was typed. It also checks the canonical path, since a disk that ignores
    /// case takes `.SSH` for `.ssh`.
    pub fn covers_typed(&self, root: &Path, place: &Path) -> bool {
        let is_covered = |path: &Path| path.strip_prefix(root).is_ok_and(|relative| self.covers(relative));
        let real = || place.ancestors().find_map(|part| dunce::canonicalize(part).ok());
        !self.0.inside.is_empty() && (is_covered(place) || real().is_some_and(|real| is_covered(&real)))
    }

    /// Whether the target of a link that leads out of the workspace is hidden.
    pub fn covers_target(&self, target: &Path) -> bool {
        self.0.outside.iter().any(|hidden| target.starts_with(hidden))
    }
}
