//! Files on Windows.

use std::{fs, io, os::windows::ffi::OsStrExt, path::Path, ptr::null_mut};

use cap_std::fs::Dir;
use windows_sys::Win32::Storage::FileSystem::{GetDiskFreeSpaceExW, GetDriveTypeW};

use crate::confine::OpenWorkspace;

/// Identifies a folder apart from its path. A folder that is deleted and created again has a new identity.
pub struct FolderIdentity(same_file::Handle);

impl FolderIdentity {
    pub fn of(path: &Path) -> io::Result<Self> {
        same_file::Handle::from_path(path).map(Self)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        Self::of(path).is_ok_and(|there| there.0 == self.0)
    }
}

pub(crate) fn open_inside(dir: &Dir, path: &Path) -> io::Result<fs::File> {
    Ok(dir.open(path)?.into_std())
}

pub(crate) fn open_anywhere(path: &Path) -> io::Result<fs::File> {
    fs::File::open(path)
}

/// Always `Unsupported`. The caller then uses a hard link, which works on NTFS.
pub(crate) fn rename_if_free(_from: &Dir, _old: &str, _to: &Dir, _new: &str) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The caller has just checked the path. Windows has no sandbox, so a cell gains nothing by swapping in a link.
pub(crate) fn open_without_links(path: &Path) -> io::Result<fs::File> {
    fs::File::open(path)
}

/// Fails unless the user is an administrator or has Developer Mode on.
pub(crate) fn link(opened: &OpenWorkspace, target: &Path, at: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, opened.canonical.join(at))
}

pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    let folder = wide(&folder.join(""));
    let mut free = 0;
    // SAFETY: the name ends in a zero, and the two totals may be null.
    let is_known = unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) } != 0;
    is_known.then_some(free)
}

/// Refuses network and removable drives, where the shell would delete the file permanently.
pub(crate) fn trash(path: &Path) -> io::Result<()> {
    const DRIVE_FIXED: u32 = 3;
    let drive = wide(path.ancestors().last().unwrap_or(path));
    // SAFETY: the name ends in a zero.
    if unsafe { GetDriveTypeW(drive.as_ptr()) } != DRIVE_FIXED {
        return Err(io::Error::other("this drive has no Recycle Bin"));
    }
    trash::delete(path).map_err(io::Error::other)
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

#[expect(clippy::permissions_set_readonly_false, reason = "on Windows it clears one attribute")]
pub(crate) fn writable_by_owner(mut permissions: std::fs::Permissions) -> std::fs::Permissions {
    permissions.set_readonly(false);
    permissions
}

/// Keeps a console window from opening for the program.
pub fn hide_console(command: &mut std::process::Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
}
