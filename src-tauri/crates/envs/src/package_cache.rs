//! The folder in which micromamba unpacks packages. On Windows its path must be very short.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use crate::job::{self, TemporaryFolder};

/// Windows allows 259 characters in a path, and the deepest files of R's dependencies take the rest.
const MAX_WINDOWS_PATH_CHARS: usize = 34;
const MIN_NAME_CHARS: usize = 4;
/// A file that names the short folder, so that the next job can remove one that a killed app left.
const RECORD: &str = "package-cache";

pub enum PackageCache {
    InScratch(PathBuf),
    Short(TemporaryFolder),
}

impl PackageCache {
    /// `scratch` is removed with the job. `job_folder` stays, and no other job uses it meanwhile.
    pub fn new(scratch: &Path, job_folder: &Path) -> io::Result<Self> {
        match env::home_dir() {
            Some(home) if cfg!(windows) => Self::short(&home, job_folder),
            _ => Ok(Self::InScratch(scratch.join("pkgs"))),
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::InScratch(path) | Self::Short(TemporaryFolder { path, .. }) => path,
        }
    }

    /// An account's name has at most 20 characters, so `C:\Users\NAME\.123` always fits.
    fn short(home: &Path, job_folder: &Path) -> io::Result<Self> {
        let record = job_folder.join(RECORD);
        // The same file in that folder proves that it is still the one that this job made.
        if let Ok(left) = fs::read_to_string(&record)
            && fs::read_to_string(Path::new(&left).join(RECORD)).is_ok_and(|mark| mark == left)
        {
            job::remove(Path::new(&left));
        }
        let room =
            MAX_WINDOWS_PATH_CHARS.saturating_sub(home.to_string_lossy().chars().count() + 1).max(MIN_NAME_CHARS);
        let prefix = if room >= ".assay-".len() + MIN_NAME_CHARS { ".assay-" } else { "." };
        let made = tempfile::Builder::new().prefix(prefix).rand_bytes((room - prefix.len()).min(8)).tempdir_in(home)?;
        let folder = TemporaryFolder { path: made.keep(), is_kept: false };
        for file in [record, folder.path.join(RECORD)] {
            fs::write(file, folder.path.to_string_lossy().as_bytes())?;
        }
        Ok(Self::Short(folder))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_short_folder_fits_under_the_longest_home_and_a_leftover_goes() {
        // As long as C:\Users\ and a name of 20 characters.
        let home = tempfile::Builder::new().prefix("").rand_bytes(24).tempdir_in("/tmp").unwrap();
        let job = tempfile::tempdir().unwrap();
        let killed = PackageCache::short(home.path(), job.path()).unwrap();
        assert_eq!(killed.path().as_os_str().len(), MAX_WINDOWS_PATH_CHARS);
        std::mem::forget(killed);
        drop(PackageCache::short(home.path(), job.path()).unwrap());
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}
