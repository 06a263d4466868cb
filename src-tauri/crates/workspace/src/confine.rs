//! Keeps paths inside the workspace.
//!
//! `locate` resolves the links that stay inside, and gives a clear error for a path that leaves. The real protection
//! is that every access then goes through a `cap_std` handle, which also refuses a link created after the check.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

pub use assay_atomic::UNFINISHED;
use assay_protocol::{Error, ErrorKind, Result};
use cap_std::{ambient_authority, fs::Dir};

use crate::{
    Link, Workspace, failure,
    hidden::{self, HiddenPaths},
    links::LinkRegistry,
};

const PATH_BYTES: usize = 4096;

/// An open handle on the workspace's folder, through which every file is reached.
pub(crate) struct OpenWorkspace {
    pub dir: Dir,
    pub canonical: PathBuf,
    pub link_registry: Option<LinkRegistry>,
    pub hidden: Option<HiddenPaths>,
    /// The workspace's path as it was given, which may go through links.
    given: PathBuf,
}

/// Where a path leads.
pub(crate) enum ResolvedPath {
    /// Relative to the workspace and free of links. It need not exist yet.
    Inside(PathBuf),
    /// A file outside the workspace that the user linked into it.
    Linked(Link),
}

impl ResolvedPath {
    pub fn path(&self) -> &Path {
        match self {
            Self::Inside(path) => path,
            Self::Linked(link) => Path::new(&link.path),
        }
    }
}

impl Workspace {
    /// The normalised path of the file that a write to `path` would change.
    pub fn writable_path(&self, action: &str, path: &str) -> Result<String> {
        let opened = self.open()?;
        let place = opened.locate(action, path)?;
        if opened.dir.is_dir(&place) {
            return Err(failure::for_io(action, path)(io::ErrorKind::IsADirectory.into()));
        }
        Ok(with_slashes(&place))
    }

    pub(crate) fn open(&self) -> Result<OpenWorkspace> {
        let open = || {
            let canonical = dunce::canonicalize(&self.root)?;
            let dir = Dir::open_ambient_dir(&canonical, ambient_authority())?;
            io::Result::Ok(OpenWorkspace {
                dir,
                canonical,
                link_registry: self.link_registry.clone(),
                hidden: self.hidden.clone(),
                given: self.root.clone(),
            })
        };
        open().map_err(|error| {
            Error::unavailable(format!(
                "Could not open the workspace \"{}\": {error}. Put the folder back, or choose another.",
                self.root.display()
            ))
        })
    }
}

impl OpenWorkspace {
    /// Where `path` leads, relative to the workspace and free of links. It need not exist yet.
    pub fn locate(&self, action: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
        match self.resolve(action, path)? {
            ResolvedPath::Inside(place) => Ok(place),
            ResolvedPath::Linked(link) => {
                let cause = format!("it is a file linked read-only from \"{}\". Use a new file", link.target.display());
                Err(failure::refusal(ErrorKind::Denied, action, link.path, cause))
            }
        }
    }

    /// As `locate`, for reading: the path may also be one of the user's links.
    pub fn resolve(&self, action: &str, path: impl AsRef<Path>) -> Result<ResolvedPath> {
        let path = path.as_ref();
        let refuse = |kind, cause: &str| failure::refusal(kind, action, path.display(), cause);
        let outside = || refuse(ErrorKind::Denied, "it is outside the workspace. Add the file to the workspace first");
        if path.as_os_str().len() > PATH_BYTES {
            return Err(refuse(ErrorKind::Limit, &format!("a path can have at most {PATH_BYTES} bytes")));
        }
        let relative = path.strip_prefix(&self.canonical).or_else(|_| path.strip_prefix(&self.given)).unwrap_or(path);
        let mut place = self.canonical.clone();
        let mut parts = relative.components();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if place != self.canonical => drop(place.pop()),
                Component::ParentDir | Component::RootDir | Component::Prefix(_) => return Err(outside()),
                Component::Normal(name) => place.push(name),
            }
            if place.is_symlink() {
                let broken = |_| refuse(ErrorKind::Denied, "it goes through a link that leads nowhere");
                let real = dunce::canonicalize(&place);
                if !real.as_ref().is_ok_and(|real| real.starts_with(&self.canonical))
                    && parts.clone().next().is_none()
                    && let Some(link) = self.link_at(&place)?
                {
                    if self.hidden.as_ref().is_some_and(|hidden| hidden.covers_target(&link.target)) {
                        return Err(refuse(ErrorKind::Denied, hidden::CAUSE));
                    }
                    return Ok(ResolvedPath::Linked(link));
                }
                place = real.map_err(broken)?;
            }
            if !place.starts_with(&self.canonical) {
                return Err(outside());
            }
        }
        if self.hidden.as_ref().is_some_and(|hidden| hidden.covers_typed(&self.canonical, &place)) {
            return Err(refuse(ErrorKind::Denied, hidden::CAUSE));
        }
        Ok(ResolvedPath::Inside(Path::new(".").join(place.strip_prefix(&self.canonical).map_err(|_| outside())?)))
    }
}

/// Formats a relative path as the API does, with `/` on every platform.
pub(crate) fn with_slashes(path: &Path) -> String {
    let names = path.components().filter(|part| *part != Component::CurDir);
    names.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Checks that a name which the user typed or pasted can be a file's name.
pub(crate) fn check_name(action: &str, name: &str) -> Result<()> {
    let is_plain = Path::new(name).file_name().is_some_and(|it| it == name) && !name.contains(char::is_control);
    if is_plain && !name.trim().is_empty() && !name.starts_with(UNFINISHED) {
        return Ok(());
    }
    Err(failure::refusal(ErrorKind::Invalid, action, name, "that cannot be a file's name. Use one such as \"gel.png\""))
}

pub(crate) fn unfinished_name() -> String {
    format!("{UNFINISHED}{}", uuid::Uuid::new_v4().simple())
}
