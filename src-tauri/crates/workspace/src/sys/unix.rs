//! Files on Linux and macOS.

use std::{
    fs, io,
    os::unix::fs::{MetadataExt as _, OpenOptionsExt as _},
    path::Path,
};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt as _};
use rustix::{
    fs::{Mode, OFlags, RenameFlags, openat, renameat_with},
    io::Errno,
};

use crate::confine::OpenWorkspace;

/// Opens a folder only to look up names in it. On shared disks, that is often allowed where reading it is not.
#[cfg(target_os = "linux")]
const LOOKUP_ONLY: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const LOOKUP_ONLY: OFlags = OFlags::empty();

/// Opening a FIFO would otherwise wait for a writer.
const NON_BLOCKING: i32 = OFlags::NONBLOCK.bits() as i32;

/// Identifies a folder apart from its path. A folder that is deleted and created again has a new identity.
pub struct FolderIdentity {
    /// Kept open, so that no other folder can get the same inode.
    _held: fs::File,
    inode: (u64, u64),
}

impl FolderIdentity {
    pub fn of(path: &Path) -> io::Result<Self> {
        let held = fs::File::open(path)?;
        let metadata = held.metadata()?;
        Ok(Self { _held: held, inode: (metadata.dev(), metadata.ino()) })
    }

    /// Whether this folder is at `path`. It opens nothing, since that would send an event to the folder's watchers.
    pub fn is_at(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|metadata| (metadata.dev(), metadata.ino()) == self.inode)
    }
}

pub(crate) fn open_inside(dir: &Dir, path: &Path) -> io::Result<fs::File> {
    Ok(dir.open_with(path, OpenOptions::new().read(true).custom_flags(NON_BLOCKING))?.into_std())
}

pub(crate) fn open_anywhere(path: &Path) -> io::Result<fs::File> {
    fs::OpenOptions::new().read(true).custom_flags(NON_BLOCKING).open(path)
}

/// Renames in one step unless `new` exists. `Unsupported` means that this file system cannot.
pub(crate) fn rename_if_free(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    renameat_with(from, old, to, new, RenameFlags::NOREPLACE).map_err(|errno| {
        let unsupported = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP].contains(&errno);
        if unsupported { io::ErrorKind::Unsupported.into() } else { errno.into() }
    })
}

/// `path` is canonical. Each step is opened from the last, so none can be swapped for a link on the way.
pub(crate) fn open_without_links(path: &Path) -> io::Result<fs::File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut folder = rustix::fs::open("/", flags, Mode::empty())?;
    for name in path.parent().into_iter().flatten().skip(1) {
        folder = openat(&folder, name, flags | OFlags::DIRECTORY | LOOKUP_ONLY, Mode::empty())?;
    }
    Ok(openat(&folder, path.file_name().unwrap_or_default(), flags, Mode::empty())?.into())
}

pub(crate) fn link(opened: &OpenWorkspace, target: &Path, at: &Path) -> io::Result<()> {
    opened.dir.symlink_contents(target, at)
}

/// `None` if the disk does not say, as some network disks do not.
pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn trash(path: &Path) -> io::Result<()> {
    trash::delete(path).map_err(|error| match error {
        trash::Error::FileSystem { source, .. } => source,
        trash::Error::Unknown { description } => io::Error::other(description),
        other => io::Error::other(other),
    })
}

/// Not through the Finder, which the user would have to let Assay control.
#[cfg(target_os = "macos")]
pub(crate) fn trash(path: &Path) -> io::Result<()> {
    use trash::macos::{DeleteMethod, TrashContextExtMacos};
    let mut context = trash::TrashContext::default();
    context.set_delete_method(DeleteMethod::NsFileManager);
    context.delete(path).map_err(io::Error::other)
}

pub(crate) fn writable_by_owner(permissions: std::fs::Permissions) -> std::fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    std::fs::Permissions::from_mode(permissions.mode() & 0o777 | 0o600)
}

/// Only Windows opens a console for a program.
pub fn hide_console(_command: &mut std::process::Command) {}
