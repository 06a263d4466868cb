//! Keeps paths inside the workspace.
//!
//! `locate` gives the clear refusal, and lets links that stay inside work. It is not the guard: every access then
//! goes through a `cap_std` handle, which also refuses a link that is planted after the check.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use assay_protocol::{Error, ErrorKind, Result};
use cap_std::{ambient_authority, fs::Dir};

use crate::{Workspace, failure};

/// Starts the name of whatever is still being written. Such entries are never listed.
pub(crate) const UNFINISHED: &str = ".assay-unfinished-";

const PATH_BYTES: usize = 4096;

/// The workspace's folder, open.
pub(crate) struct Confined {
    pub dir: Dir,
    pub canonical: PathBuf,
    given: PathBuf,
}

impl Workspace {
    pub(crate) fn open(&self) -> Result<Confined> {
        let open = || {
            let canonical = dunce::canonicalize(&self.root)?;
            let dir = Dir::open_ambient_dir(&canonical, ambient_authority())?;
            io::Result::Ok(Confined { dir, canonical, given: self.root.clone() })
        };
        open().map_err(|error| {
            Error::unavailable(format!(
                "Could not open the workspace \"{}\": {error}. Put the folder back, or choose another.",
                self.root.display()
            ))
        })
    }
}

impl Confined {
    /// Where `path` leads, relative to the workspace and free of links. It need not exist yet.
    pub fn locate(&self, action: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref();
        let refuse = |kind, cause: &str| failure::refusal(kind, action, path.display(), cause);
        let outside = || refuse(ErrorKind::Denied, "it is outside the workspace. Add the file to the workspace first");
        if path.as_os_str().len() > PATH_BYTES {
            return Err(refuse(ErrorKind::Limit, &format!("a path can have at most {PATH_BYTES} bytes")));
        }
        let relative = path.strip_prefix(&self.canonical).or_else(|_| path.strip_prefix(&self.given)).unwrap_or(path);
        let mut place = self.canonical.clone();
        for part in relative.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if place != self.canonical => drop(place.pop()),
                Component::ParentDir | Component::RootDir | Component::Prefix(_) => return Err(outside()),
                Component::Normal(name) => place.push(name),
            }
            if place.is_symlink() {
                let broken = |_| refuse(ErrorKind::Denied, "it goes through a link that leads nowhere");
                place = dunce::canonicalize(&place).map_err(broken)?;
            }
            if !place.starts_with(&self.canonical) {
                return Err(outside());
            }
        }
        Ok(Path::new(".").join(place.strip_prefix(&self.canonical).map_err(|_| outside())?))
    }
}

/// A relative path as the API spells it.
pub(crate) fn with_slashes(path: &Path) -> String {
    let names = path.components().filter(|part| *part != Component::CurDir);
    names.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(crate) fn unfinished_name() -> String {
    format!("{UNFINISHED}{}", uuid::Uuid::new_v4().simple())
}
