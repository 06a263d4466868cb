//! The large files that the user has linked in: the only symbolic links that may lead out of the workspace.

use std::{
    fmt,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::{ErrorKind, Result};

use crate::{
    Workspace,
    confine::{OpenWorkspace, with_slashes},
    failure, sys,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Relative to the workspace.
    pub path: String,
    /// The canonical path of the linked file.
    pub target: PathBuf,
}

/// Looks up the target that the user chose for a link. The records are kept where no cell can change them.
#[derive(Clone)]
pub(crate) struct LinkRegistry(Arc<Lookup>);

type Lookup = dyn Fn(&str) -> Result<Option<PathBuf>> + Send + Sync;

impl fmt::Debug for LinkRegistry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("LinkRegistry")
    }
}

impl Workspace {
    /// `target_of` is asked only when a path meets a symbolic link that does not stay inside.
    pub fn with_links(self, target_of: impl Fn(&str) -> Result<Option<PathBuf>> + Send + Sync + 'static) -> Self {
        Self { link_registry: Some(LinkRegistry(Arc::new(target_of))), ..self }
    }
}

impl OpenWorkspace {
    /// The user's link at `place`, which is absolute, if it still points where they pointed it.
    pub(crate) fn link_at(&self, place: &Path) -> Result<Option<Link>> {
        let (Some(link_registry), Ok(inside)) = (&self.link_registry, place.strip_prefix(&self.canonical)) else {
            return Ok(None);
        };
        let path = with_slashes(inside);
        let is_unchanged = |target: &PathBuf| fs::read_link(place).is_ok_and(|now| dunce::simplified(&now) == target);
        Ok(link_registry.0(&path)?.filter(is_unchanged).map(|target| Link { path, target }))
    }
}

impl Link {
    /// Fails with `NotFound` if the target has been replaced by a link or by anything else that is not a file.
    pub fn target_metadata(&self) -> io::Result<fs::Metadata> {
        let metadata = fs::symlink_metadata(&self.target)?;
        let is_same = metadata.is_file() && dunce::canonicalize(&self.target)? == self.target;
        if is_same { Ok(metadata) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    pub(crate) fn open(&self, action: &str) -> Result<File> {
        let opened = self.target_metadata().and_then(|_| sys::open_without_links(&self.target));
        opened.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                let cause = format!(
                    "it is a link to \"{}\", which is no longer there. Connect its disk, or add the file again",
                    self.target.display()
                );
                failure::refusal(ErrorKind::NotFound, action, &self.path, cause)
            }
            _ => failure::for_io(action, &self.path)(error),
        })
    }
}
