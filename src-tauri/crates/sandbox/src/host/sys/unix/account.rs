//! The user's home folder and private temporary folders.

use std::{
    env,
    ffi::{CStr, OsStr},
    fs::Permissions,
    io,
    mem::MaybeUninit,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::PathBuf,
    sync::LazyLock,
};

use tempfile::TempDir;

/// The home folder in the system's records, whatever `HOME` says.
pub fn account_home() -> Option<PathBuf> {
    static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let mut record = MaybeUninit::uninit();
        let mut text = vec![0; 16 << 10];
        let mut found = std::ptr::null_mut();
        // SAFETY: the buffers outlive the call and their use, and `found` is null unless the record was filled in.
        unsafe {
            libc::getpwuid_r(libc::getuid(), record.as_mut_ptr(), text.as_mut_ptr(), text.len(), &mut found);
            let folder = found.as_ref().map(|record| record.pw_dir).filter(|folder| !folder.is_null())?;
            Some(OsStr::from_bytes(CStr::from_ptr(folder).to_bytes()).into())
        }
    });
    HOME.clone()
}

/// A new temporary folder that only the user can enter, under its real path.
pub fn private_folder() -> io::Result<TempDir> {
    // A socket's path may have 104 bytes on macOS, and the user's own temporary folder takes more than half of that.
    let parent =
        if cfg!(target_os = "macos") { PathBuf::from("/private/tmp") } else { env::temp_dir().canonicalize()? };
    tempfile::Builder::new().prefix("assay-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}
