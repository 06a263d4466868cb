//! Tells a damaged store from a sound one, moves it to `store/damaged`, and puts what was salvaged in its place.
//!
//! Only a process that has the store to itself may call the functions that open the ledger as a plain file, because
//! closing such a file would drop SQLite's locks on it.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use assay_atomic::{Durability, FileKind};
use rusqlite::{Connection, OpenFlags, ffi, types::ValueRef};

use super::{
    list_backups,
    log::Log,
    salvage::{Salvaged, salvage},
};
use crate::{
    Layout,
    error::{StoreError, StoreResult},
    flush::{flush_file, flush_folder},
    layout::entries,
    markers::{MADE, SUSPECT, beside, mark_suspect},
    migrations::FORMAT,
    now,
    sql::Queries,
};

/// The ending of the salvaged ledger, until the damaged one has been moved away.
const SALVAGED: &str = ".salvaged";
const LOG: &str = "-wal";
/// This file is in the folder of a damaged store until the user has chosen whether to restore its backup.
pub(super) const UNDECIDED: &str = "undecided";

/// The columns of JSON or of fixed words, which never hold a zero byte. What a user or a cell wrote may.
const STRUCTURED_COLUMNS: [&str; 22] = [
    "action",
    "approved_models",
    "arguments",
    "body",
    "chunks",
    "claims",
    "completion",
    "environment",
    "kind",
    "language",
    "origin",
    "outputs",
    "proposal",
    "provenance",
    "reply",
    "result",
    "role",
    "source",
    "status",
    "terminal_state",
    "tokens",
    "usage",
];

fn damaged(what: &str) -> StoreError {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(what.to_owned())).into()
}

/// Reads every page, compares every index with its table, and checks every text.
pub fn verify(ledger: &Connection) -> StoreResult<()> {
    if ledger.value::<String>("PRAGMA integrity_check(1)", [])?.as_deref() != Some("ok") {
        return Err(damaged("some of its pages are damaged"));
    }
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table'";
    for table in ledger.all(sql, [], |row| Ok(row.get::<_, String>(0)?))? {
        let mut select = ledger.prepare(&format!("SELECT * FROM \"{table}\""))?;
        let columns: Vec<String> = select.column_names().into_iter().map(str::to_owned).collect();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            for (index, column) in columns.iter().enumerate() {
                if matches!(row.get_ref(index)?, ValueRef::Text(text) if is_damaged_text(column, text)) {
                    return Err(damaged("some of its text is damaged"));
                }
            }
        }
    }
    Ok(())
}

/// Whether a text value is visibly damaged. SQLite's own check does not look inside values.
pub(super) fn is_damaged_text(column: &str, text: &[u8]) -> bool {
    str::from_utf8(text).is_err() || (STRUCTURED_COLUMNS.contains(&column) && text.contains(&0))
}

/// Checks every page if the ledger was marked as suspect.
pub fn verify_if_suspect(ledger: &Connection, database: &Path) -> StoreResult<()> {
    if beside(database, SUSPECT).exists() {
        verify(ledger)?;
        fs::remove_file(beside(database, SUSPECT))?;
    }
    Ok(())
}

/// The format that the file's own header gives. `None` if it has no header that SQLite could have written.
pub fn header_format(database: &Path) -> io::Result<Option<usize>> {
    Ok(format_in_header(&start_of(database, 100)?))
}

pub(super) fn format_in_header(page: &[u8]) -> Option<usize> {
    let header = page.first_chunk::<100>()?;
    let word = |at: usize| u32::from_be_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
    // The fields that SQLite's file format fixes: versions, payload fractions, schema format, encoding, and a gap.
    let is_sound = header.starts_with(b"SQLite format 3\0")
        && matches!(header[18..24], [1 | 2, 1 | 2, _, 64, 32, 32])
        && word(44) <= 4
        && word(56) <= 3
        && header[72..92] == [0; 20];
    is_sound.then(|| word(60) as usize)
}

/// Checks that a ledger of format 0 really is new, before it is treated as such.
pub fn check_new(ledger: &Connection, database: &Path) -> StoreResult<()> {
    let has_tables = ledger.value::<bool>("SELECT 1 FROM sqlite_schema LIMIT 1", [])?.is_some();
    if has_tables || beside(database, MADE).exists() { Err(damaged("it has lost its format")) } else { Ok(()) }
}

/// Finds damage that SQLite would mistake for a new store or an empty log, and write over.
pub fn check_files(layout: &Layout) -> StoreResult<()> {
    let database = layout.database();
    let length = start_of(&database, 512)?.len();
    if moving(layout).exists() || (length < 512 && (length > 0 || beside(&database, MADE).exists())) {
        return Err(damaged("it is missing or cut short"));
    }
    if length > 0 && header_format(&database)?.is_none() {
        return Err(damaged("its header is damaged"));
    }
    if length > 0 && fs::metadata(&database)?.len() % 512 != 0 {
        mark_suspect(&database);
    }
    if Log::read(&layout.write_ahead_log())?.is_damaged {
        Err(damaged("its write-ahead log is damaged"))
    } else {
        Ok(())
    }
}

fn start_of(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(start),
        file => file?.take(length).read_to_end(&mut start).map(|_| start),
    }
}

/// The folder of a store that is still being set aside.
fn moving(layout: &Layout) -> PathBuf {
    layout.damaged().join("moving")
}

/// Moves the ledger and its log to a folder in `store/damaged`. If rows were lost, the folder also gets the latest
/// sound backup, and hard links to the stored files, which the new store is then free to prune. If the process is
/// killed on the way, the next one carries on.
pub fn set_aside(layout: &Layout) -> StoreResult<()> {
    let database = layout.database();
    let folder = moving(layout);
    fs::create_dir_all(&folder)?;
    if !beside(&database, SALVAGED).exists() {
        write_salvaged(layout, &folder)?;
    }
    for ending in ["", LOG, "-shm", "-journal", MADE, SUSPECT] {
        let file = beside(&database, ending);
        if file.exists() {
            fs::rename(&file, folder.join(file.file_name().unwrap_or_default()))?;
        }
    }
    let _ = fs::remove_file(layout.search_index());
    fs::rename(&folder, folder.with_file_name(now().to_string()))?;
    tracing::warn!("set a damaged store aside");
    Ok(install_salvaged(layout)?)
}

fn write_salvaged(layout: &Layout, folder: &Path) -> StoreResult<()> {
    let draft = tempfile::TempPath::try_from_path(folder.join("salvage"))?;
    // Creating it empties what a killed process left.
    File::create(&draft)?;
    let find_backup = || {
        if list_backups(folder).is_empty() {
            keep_backup(layout, folder)?;
        }
        Ok(list_backups(folder).into_iter().next().map(|(_, path)| path))
    };
    let salvaged = match salvage(layout, &draft, find_backup) {
        Err(failure) if !failure.is_environmental() => {
            tracing::error!(cause = %failure, "could not salvage the damaged store");
            File::create(&draft)?;
            find_backup()?;
            Salvaged::Part
        }
        salvaged => salvaged?,
    };
    if salvaged == Salvaged::Part {
        for name in ["blobs", "snapshots"] {
            link_all(&layout.database().with_file_name(name), &folder.join(name))?;
        }
        File::create(folder.join(UNDECIDED))?;
    }
    tracing::warn!(?salvaged, "salvaged a damaged store");
    flush_file(&draft)?;
    Ok(draft.persist(beside(&layout.database(), SALVAGED)).map_err(io::Error::from)?)
}

/// The last step of `set_aside`, which a process that was killed may have left undone.
pub fn install_salvaged(layout: &Layout) -> io::Result<()> {
    let database = layout.database();
    if beside(&database, SALVAGED).exists() && !moving(layout).exists() {
        fs::rename(beside(&database, SALVAGED), &database)?;
        database.parent().into_iter().for_each(flush_folder);
    }
    Ok(())
}

/// Copies the newest sound backup into `folder`.
fn keep_backup(layout: &Layout, folder: &Path) -> StoreResult<()> {
    let database = layout.database();
    let log = Some(layout.write_ahead_log()).filter(|log| log.exists());
    let mut candidates = list_backups(&layout.backups());
    // SQLite reads a log up to its first damage, so the ledger may be sound as it was at that moment.
    let age = |file: &PathBuf| Some(fs::metadata(file).ok()?.modified().ok()?.elapsed().unwrap_or_default());
    if let Some(age) = log.iter().chain([&database]).filter_map(age).min() {
        candidates.push((now() - age.as_millis() as i64, database.clone()));
        candidates.sort_by(|one, other| other.cmp(one));
    }
    for (made_at, candidate) in candidates {
        let scratch = tempfile::tempdir_in(folder)?;
        let is_ledger = candidate == database;
        let draft = scratch.path().join("draft");
        let its_log = if is_ledger { log.as_deref() } else { None };
        match copy_if_sound(&candidate, its_log, &draft) {
            Ok(true) => return Ok(fs::rename(draft, folder.join(format!("{made_at}-backup.db")))?),
            // A full disk is no reason to fall back on an older backup.
            Err(failure) if failure.is_environmental() && !is_ledger => return Err(failure),
            _ => {}
        }
    }
    Ok(())
}

/// Copies a ledger to `draft` and folds its log in. Returns whether this release can restore the copy.
fn copy_if_sound(file: &Path, log: Option<&Path>, draft: &Path) -> StoreResult<bool> {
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
    Ok((1..=FORMAT as i64).contains(&format))
}

/// Gives each file under `from` a second name under `to`, or a copy where the disk has no hard links.
pub(super) fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    entries(from).try_for_each(|path| {
        let target = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() { link_all(&path, &target) } else { link(&path, &target) }
    })
}

pub(super) fn link(file: &Path, target: &Path) -> io::Result<()> {
    if target.exists() {
        return Ok(());
    }
    let Some(folder) = target.parent() else { return Ok(()) };
    fs::create_dir_all(folder)?;
    fs::hard_link(file, target).or_else(|_| {
        assay_atomic::write(target, FileKind::Private, Durability::Unsynced, |copy| {
            io::copy(&mut File::open(file)?, copy)?;
            copy.set_permissions(file.metadata()?.permissions())
        })
    })
}
