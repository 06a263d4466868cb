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
    Layout, Store,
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

/// The format that the file's own header gives. `None` if it has no header that SQLite could have written.
pub fn header_format(database: &Path) -> io::Result<Option<usize>> {
    let Ok(header) = <[u8; 100]>::try_from(start_of(database, 100)?) else { return Ok(None) };
    let word = |at: usize| u32::from_be_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
    // The fields that SQLite's file format fixes: versions, payload fractions, schema format, encoding, and a gap.
    let is_sound = header.starts_with(b"SQLite format 3\0")
        && matches!(header[18..24], [1 | 2, 1 | 2, _, 64, 32, 32])
        && word(44) <= 4
        && word(56) <= 3
        && header[72..92] == [0; 20];
    Ok(is_sound.then(|| word(60) as usize))
}

/// For a ledger of format 0, which is about to be taken for a new one.
pub fn check_new(ledger: &Connection, database: &Path) -> Done<()> {
    let has_tables = ledger.value::<bool>("SELECT 1 FROM sqlite_schema LIMIT 1", [])?.is_some();
    if has_tables || beside(database, MADE).exists() { Err(damaged("it has lost its format")) } else { Ok(()) }
}

/// Finds what SQLite would take for a new store or an empty log, and write over.
pub fn check_files(layout: &Layout) -> Done<()> {
    let database = layout.database();
    let length = start_of(&database, 512)?.len();
    if moving(layout).exists() || (length < 512 && (length > 0 || beside(&database, MADE).exists())) {
        return Err(damaged("it is missing or cut short"));
    }
    if length > 0 && header_format(&database)?.is_none() {
        return Err(damaged("its header is damaged"));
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
    let database = layout.database();
    let log = Some(beside(&database, LOG)).filter(|log| log.exists() && !has_bad_log(&database).unwrap_or(true));
    let mut candidates = listed(&layout.backups());
    // The ledger may be sound without a damaged log, or a sound log may hold all of its damaged pages.
    let age = |file: &PathBuf| Some(fs::metadata(file).ok()?.modified().ok()?.elapsed().unwrap_or_default());
    if let Some(age) = log.iter().chain([&database]).filter_map(age).min() {
        candidates.push((now() - age.as_millis() as i64, database.clone()));
        candidates.sort_by(|one, other| other.cmp(one));
    }
    for (made_at, candidate) in candidates {
        let (scratch, is_ledger) = (tempfile::tempdir_in(folder)?, candidate == database);
        let draft = scratch.path().join("draft");
        match copy_if_sound(&candidate, log.as_deref().filter(|_| is_ledger), &draft) {
            Ok(true) => return Ok(fs::rename(draft, folder.join(format!("{made_at}-backup.db")))?),
            // A backup is not passed over for a full disk.
            Err(failure) if failure.is_of_the_disk() && !is_ledger => return Err(failure),
            _ => {}
        }
    }
    Ok(())
}

/// Whether `draft` is now a ledger that this release can restore, with the log folded in.
fn copy_if_sound(file: &Path, log: Option<&Path>, draft: &Path) -> Done<bool> {
    if file.exists() {
        fs::copy(file, draft)?;
    }
    if let Some(log) = log {
        fs::copy(log, beside(draft, LOG))?;
        // SQLite discards the log of an empty file.
        let file = File::options().create(true).truncate(false).write(true).open(draft)?;
        file.set_len(file.metadata()?.len().max(512))?;
    }
    let copy = Connection::open_with_flags(draft, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    verify(&copy)?;
    if log.is_some() {
        copy.value::<i64>("PRAGMA wal_checkpoint(TRUNCATE)", [])?;
    }
    let format = copy.value::<i64>("PRAGMA user_version", [])?.unwrap_or(0);
    Ok((1..=Store::FORMAT as i64).contains(&format))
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
