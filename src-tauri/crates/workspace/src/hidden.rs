//! The places that the sandbox hides from cells, such as `~/.ssh`. A workspace that holds one hides it too.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use crate::Workspace;

/// Why such a place is refused.
pub(crate) const CAUSE: &str = "it is a place for keys, or Assay's own data, which Assay keeps from cells and tools";

type Finder = Box<dyn FnOnce() -> Places + Send>;

#[derive(Clone)]
pub(crate) struct HiddenPaths(Arc<LazyLock<Places, Finder>>);

struct Places {
    /// Those in the workspace, relative to it. One that lies around the workspace does not hide it.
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
        let divide = move || {
            let root = dunce::canonicalize(&root).unwrap_or(root);
            let mut places = Places { inside: Vec::new(), outside: Vec::new() };
            for path in find() {
                let real = path.exists().then(|| dunce::canonicalize(&path).ok()).flatten();
                let path = real.unwrap_or_else(|| dunce::simplified(&path).to_owned());
                match path.strip_prefix(&root) {
                    Ok(relative) => places.inside.push(relative.to_owned()),
                    Err(_) if root.starts_with(&path) => {}
                    Err(_) => places.outside.push(path),
                }
            }
            places
        };
        Self { hidden: Some(HiddenPaths(Arc::new(LazyLock::new(Box::new(divide))))), ..self }
    }

    /// Whether this path, which is relative and spelled as on disk, is or lies in a hidden place. Links are not followed.
    pub fn is_hidden(&self, path: impl AsRef<Path>) -> bool {
        self.hidden.as_ref().is_some_and(|hidden| hidden.covers(path.as_ref()))
    }
}

impl HiddenPaths {
    pub fn covers(&self, relative: &Path) -> bool {
        let relative = relative.strip_prefix(".").unwrap_or(relative);
        self.0.inside.iter().any(|hidden| relative.starts_with(hidden))
    }

    /// For an absolute path as someone typed it. Where case is ignored, only the disk knows that `.SSH` is `.ssh`.
    pub fn covers_typed(&self, root: &Path, place: &Path) -> bool {
        let is_covered = |path: &Path| path.strip_prefix(root).is_ok_and(|relative| self.covers(relative));
        let real = || place.ancestors().find_map(|part| dunce::canonicalize(part).ok());
        !self.0.inside.is_empty() && (is_covered(place) || real().is_some_and(|real| is_covered(&real)))
    }

    /// For the target of a link that leads out of the workspace.
    pub fn covers_target(&self, target: &Path) -> bool {
        self.0.outside.iter().any(|hidden| target.starts_with(hidden))
    }
}
