//! Finds the files that may hold secrets below some folders. A folder is listed again only once it has changed.

use std::{
    collections::{HashMap, VecDeque},
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    LARGEST_FILE, Secret,
    names::{is_listed, may_hold_secrets},
    secrets_in,
};

const SKIPPED_FOLDERS: &str = ".git .hg .svn .cache node_modules __pycache__ site-packages";
/// A folder that holds one of these is an installed environment.
const ENVIRONMENT_MARKS: &str = "pyvenv.cfg conda-meta";
/// Some file systems round times to two seconds, so a folder modified this recently could change again and keep its
/// time.
const TIME_RESOLUTION: Duration = Duration::from_secs(3);

/// Caches each folder's listing between searches.
#[derive(Default)]
pub struct FileFinder {
    listings: HashMap<PathBuf, Listing>,
}

#[derive(Default)]
struct Listing {
    /// `None` if the folder must be listed again whatever its time is.
    modified: Option<SystemTime>,
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl FileFinder {
    /// The files that may hold secrets, the shallowest first. Links to folders, and the folder `skipped`, are not
    /// entered.
    pub fn find(&mut self, roots: &[PathBuf], skipped: &Path, most_folders: usize) -> Vec<PathBuf> {
        let mut earlier = std::mem::take(&mut self.listings);
        let mut queue = VecDeque::from(roots.to_vec());
        let mut files = Vec::new();
        while self.listings.len() < most_folders
            && let Some(folder) = queue.pop_front()
        {
            let Ok(modified) = fs::metadata(&folder).and_then(|found| found.modified()) else { continue };
            let listing = match earlier.remove(&folder) {
                Some(listing) if listing.modified == Some(modified) => listing,
                _ => list(&folder, modified, roots.contains(&folder)),
            };
            queue.extend(listing.folders.iter().filter(|folder| *folder != skipped).cloned());
            files.extend(listing.files.iter().cloned());
            self.listings.insert(folder, listing);
        }
        files
    }
}

fn list(folder: &Path, modified: SystemTime, is_root: bool) -> Listing {
    let is_settled = modified.elapsed().is_ok_and(|age| age > TIME_RESOLUTION);
    let mut listing = Listing { modified: is_settled.then_some(modified), ..Listing::default() };
    let mut is_environment = false;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        is_environment |= is_listed(ENVIRONMENT_MARKS, &name);
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if may_hold_secrets(&name) {
                listing.files.push(entry.path());
            }
        } else if !is_listed(SKIPPED_FOLDERS, &name) {
            listing.folders.push(entry.path());
        }
    }
    if is_environment && !is_root {
        listing.folders.clear();
    }
    listing
}

/// The secrets in the file at `path`, which is read as a file called `name`. Anything but a small file has none.
pub fn secrets_in_file(name: &str, path: &Path) -> Vec<Secret> {
    if !fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() <= LARGEST_FILE) {
        return Vec::new();
    }
    fs::read(path).map(|content| secrets_in(name, &content)).unwrap_or_default()
}
