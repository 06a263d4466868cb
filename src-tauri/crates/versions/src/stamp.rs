//! A file's stamp: its size, times and identity, which show without reading it that it has not changed.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cap_std::fs::{Dir, Metadata};

use crate::sys;

/// Marks the stamp of a file that has a hard link. A change that is made through the other name raises no event.
pub const HARD_LINKED: &str = " aliased";
const LINK: &str = "link ";
/// Ends the stamp of a file that changed so recently that its next change could get the same time.
const FRESH: char = '?';

pub fn of(file: &Metadata) -> String {
    let modified = file.modified().map_or(UNIX_EPOCH, |time| time.into_std());
    let time = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let mut stamp = format!("{} {} {}", file.len(), time.as_nanos(), sys::identity(file));
    let tick = Duration::from_millis(if time.subsec_nanos() == 0 { 2000 } else { 20 });
    if file.is_symlink() {
        stamp.insert_str(0, LINK);
    } else if SystemTime::now().duration_since(modified).is_ok_and(|age| age < tick) {
        stamp.push(FRESH);
    }
    stamp
}

pub fn is_same(old: &str, new: &str) -> bool {
    old.trim_end_matches(FRESH) == new.trim_end_matches(FRESH)
}

pub fn proves_unchanged(old: &str, new: &str) -> bool {
    is_same(old, new) && !old.ends_with(FRESH)
}

pub fn is_link(stamp: &str) -> bool {
    stamp.starts_with(LINK)
}

/// Makes the stamp prove nothing, so that the file is read again.
pub fn force_reread(stamp: &mut String) {
    if !stamp.ends_with(FRESH) {
        stamp.push(FRESH);
    }
}

/// A file's modification time, or `None` if there is nothing at the path.
pub fn modified(root: &Dir, path: &str) -> Option<SystemTime> {
    let file = root.symlink_metadata(path).ok()?;
    Some(file.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std()))
}
