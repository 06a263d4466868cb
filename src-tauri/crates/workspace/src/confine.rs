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

use crate::{
    Link, Workspace, failure,
    hidden::{self, HiddenPaths},
    links::Register,
};

/// Starts the name of whatever is still being written. Such entries are never listed.
pub const UNFINISHED: &str = ".assay-unfinished-";

const PATH_BYTES: usize = 4096;

/// The workspace's folder, open.
pub(crate) struct Confined {
    pub dir: Dir,
    pub canonical: PathBuf,
    pub register: Option<Register>,
    pub hidden: Option<HiddenPaths>,
    given: PathBuf,
}

pub(crate) enum Place {
    /// Relative to the workspace and free of links. It need not exist yet.
    Inside(PathBuf),
    Linked(Link),
}

impl Place {
    pub fn path(&self) -> &Path {
        match self {
            Self::Inside(path) => path,
            Self::Linked(link) => Path::new(&link.path),
        }
    }
}

impl Workspace {
    /// The one spelling of the file that a write to `path` would change.
    pub fn writable_path(&self, action: &str, path: &str) -> Result<String> {
        let confined = self.open()?;
        let place = confined.locate(action, path)?;
        if confined.dir.is_dir(&place) {
            return Err(failure::of(action, path)(io::ErrorKind::IsADirectory.into()));
        }
        Ok(with_slashes(&place))
    }

    pub(crate) fn open(&self) -> Result<Confined> {
        let open = || {
            let canonical = dunce::canonicalize(&self.root)?;
            let dir = Dir::open_ambient_dir(&canonical, ambient_authority())?;
            io::Result::Ok(Confined {
                dir,
                canonical,
                register: self.register.clone(),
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

impl Confined {
    /// Where `path` leads, relative to the workspace and free of links. It need not exist yet.
    pub fn locate(&self, action: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
        match self.resolve(action, path)? {
            Place::Inside(place) => Ok(place),
            Place::Linked(link) => {
                let cause = format!("it is a file linked read-only from \"{}\". Use a new file", link.target.display());
                Err(failure::refusal(ErrorKind::Denied, action, link.path, cause))
            }
        }
    }

    /// As `locate`, for reading: the path may also be one of the user's links.
    pub fn resolve(&self, action: &str, path: impl AsRef<Path>) -> Result<Place> {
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
                    return Ok(Place::Linked(link));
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
        Ok(Place::Inside(Path::new(".").join(place.strip_prefix(&self.canonical).map_err(|_| outside())?)))
    }
}

/// A relative path as the API spells it.
pub(crate) fn with_slashes(path: &Path) -> String {
    let names = path.components().filter(|part| *part != Component::CurDir);
    names.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// For a name that the user typed or pasted.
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
