//! Tells a damaged store from a sound one, and moves it into a folder of its own under `store/damaged`.
//!
//! Whatever here opens the ledger as a plain file is only for a process that has the store to itself: closing such a
//! file would drop SQLite's locks on it.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags, ffi};

use super::listed;
use crate::{
    Layout,
    layout::entries,
    now,
    sql::{Done, Failure, Queries},
};

/// Beside the ledger. The first tells a ledger that has gone from one that was never made.
const MADE: &str = ".made";
/// Some query has met damage, so the next start checks every page.
const SUSPECT: &str = ".suspect";
const LOG: &str = "-wal";
/// In the folder of a damaged store, until the user has chosen.
pub(super) const UNDECIDED: &str = "undecided";

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub fn note_made(database: &Path) {
    if !beside(database, MADE).exists() {
        let _ = File::create(beside(database, MADE));
    }
}

pub fn suspect(database: &Path) {
    let _ = File::create(beside(database, SUSPECT));
}

fn damaged(what: &str) -> Failure {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(what.to_owned())).into()
}

/// Reads every page, and compares every index with its table.
pub fn verify(ledger: &Connection) -> Done<()> {
    match ledger.value::<String>("PRAGMA integrity_check(1)", [])?.as_deref() {
        Some("ok") => Ok(()),
        _ => Err(damaged("some of its pages are damaged")),
    }
}

/// Checks every page if there is cause to.
pub fn verify_if_suspect(ledger: &Connection, database: &Path) -> Done<()> {
    if beside(database, SUSPECT).exists() {
        verify(ledger)?;
        fs::remove_file(beside(database, SUSPECT))?;
    }
    Ok(())
}

/// The format that the file's own header gives, or 0.
pub fn header_format(database: &Path) -> io::Result<usize> {
    let header = start_of(database, 64)?;
    let format = header.strip_prefix(b"SQLite format 3\0").and_then(|rest| rest.get(44..48)?.try_into().ok());
    Ok(format.map_or(0, u32::from_be_bytes) as usize)
}

/// Finds what SQLite would take for a new store or an empty log, and write over.
pub fn check_files(layout: &Layout) -> Done<()> {
    let database = layout.database();
    let length = start_of(&database, 512)?.len();
    if moving(layout).exists() || (length < 512 && (length > 0 || beside(&database, MADE).exists())) {
        return Err(damaged("it is missing or cut short"));
    }
    if length > 0 && fs::metadata(&database)?.len() % 512 != 0 {
        suspect(&database);
    }
    if has_bad_log(&database)? { Err(damaged("its write-ahead log is damaged")) } else { Ok(()) }
}

fn start_of(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(start),
        file => file?.take(length).read_to_end(&mut start).map(|_| start),
    }
}

/// By the magic number and the checksum in its header, as SQLite's file format defines them.
fn has_bad_log(database: &Path) -> io::Result<bool> {
    let header = start_of(&beside(database, LOG), 32)?;
    let words: Vec<u32> = header.chunks_exact(4).filter_map(|it| it.try_into().ok()).map(u32::from_be_bytes).collect();
    let [magic, .., first, second] = words[..] else { return Ok(false) };
    let ordered = |word: u32| if magic & 1 == 1 { word } else { word.swap_bytes() };
    let sums = words.chunks_exact(2).take(3).fold((0u32, 0u32), |(one, other), pair| {
        let one = one.wrapping_add(ordered(pair[0])).wrapping_add(other);
        (one, other.wrapping_add(ordered(pair[1])).wrapping_add(one))
    });
    Ok(words.len() == 8 && (magic | 1 != 0x377f_0683 || sums != (first, second)))
}

fn moving(layout: &Layout) -> PathBuf {
    layout.damaged().join("moving")
}

/// The folder gets the ledger, its log, the latest sound backup, and links to the stored files, which the new store
/// is then free to prune. If the process is killed on the way, the next one carries on.
pub fn set_aside(layout: &Layout) -> Done<()> {
    let (database, folder) = (layout.database(), moving(layout));
    fs::create_dir_all(&folder)?;
    for name in ["blobs", "snapshots"] {
        link_all(&database.with_file_name(name), &folder.join(name))?;
    }
    if listed(&folder).is_empty() {
        keep_backup(layout, &folder)?;
    }
    for ending in ["", LOG, "-shm", "-journal", MADE, SUSPECT] {
        let file = beside(&database, ending);
        if file.exists() {
            fs::rename(&file, folder.join(file.file_name().unwrap_or_default()))?;
        }
    }
    let _ = fs::remove_file(layout.search_index());
    File::create(folder.join(UNDECIDED))?;
    fs::rename(&folder, folder.with_file_name(now().to_string()))?;
    tracing::warn!("set a damaged store aside");
    Ok(())
}

fn keep_backup(layout: &Layout, folder: &Path) -> Done<()> {
    let (database, draft) = (layout.database(), folder.join("draft"));
    let mut candidates = listed(&layout.backups());
    // Without its log, the ledger may still be sound, and newer than any backup.
    if database.exists() && has_bad_log(&database)? && header_format(&database)? > 0 {
        let age = fs::metadata(&database)?.modified()?.elapsed().unwrap_or_default();
        candidates.push((now() - age.as_millis() as i64, database));
        candidates.sort_by(|one, other| other.cmp(one));
    }
    for (made_at, candidate) in candidates {
        fs::copy(candidate, &draft)?;
        let check = || {
            let copy = Connection::open_with_flags(&draft, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            verify(&copy)?;
            Ok::<_, Failure>(copy.value::<usize>("PRAGMA user_version", [])? > Some(0))
        };
        match check() {
            Ok(true) => return Ok(fs::rename(draft, folder.join(format!("{made_at}-backup.db")))?),
            Err(failure) if !failure.is_damage() => return Err(failure),
            _ => fs::remove_file(&draft)?,
        }
    }
    Ok(())
}

/// Gives each file under `from` a second name under `to`, or a copy where the disk has no hard links.
pub(super) fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    entries(from).try_for_each(|path| {
        let target = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() { link_all(&path, &target) } else { link(&path, &target) }
    })
}

pub(super) fn link(file: &Path, target: &Path) -> io::Result<()> {
    let Some(folder) = target.parent().filter(|_| !target.exists()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    fs::hard_link(file, target).or_else(|_| {
        let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(file, &draft)?;
        Ok(draft.persist(target)?)
    })
}
