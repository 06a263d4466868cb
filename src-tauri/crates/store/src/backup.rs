//! Backups of the ledger: whole SQLite files in `store/backups`, each named by its time.

pub(crate) mod damage;
mod log;
mod merge;
mod purge;
mod restore;
mod salvage;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use rusqlite::Connection;

use crate::{
    FileLock, Layout, Store, connection::connect, error::StoreResult, flush::flush_folder, layout::entries, now,
    sql::Queries,
};

const DAY_MS: i64 = 24 * 3600 * 1000;
/// How long the backup thread waits after the start, to leave the disk to start-up, and after a request.
const FIRST_CHECK_DELAY: Duration = Duration::from_secs(3);
/// How often the thread checks whether a backup is due.
const CHECK_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// A daily backup is skipped unless it leaves this much of the disk free.
const SPARE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    Daily,
    Upgrade,
}

/// What the thread that makes backups is asked to do soon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    BackUp,
    Purge,
}

impl Occasion {
    fn ending(self) -> &'static str {
        match self {
            Self::Daily => "-daily.db",
            Self::Upgrade => "-upgrade.db",
        }
    }

    /// How many backups of this kind are kept.
    fn kept(self) -> usize {
        match self {
            Self::Daily => 3,
            Self::Upgrade => 2,
        }
    }
}

/// The backups in a folder with their times, newest first.
fn list_backups(folder: &Path) -> Vec<(i64, PathBuf)> {
    let time = |path: &Path| path.file_name()?.to_str()?.strip_suffix(".db")?.split_once('-')?.0.parse().ok();
    let mut found: Vec<_> = entries(folder).filter_map(|path| Some((time(&path)?, path))).collect();
    found.sort_by(|one, other| other.cmp(one));
    found
}

/// Makes a backup of one moment of the ledger, without blocking writers. It checks the ledger first, so a damaged one
/// never replaces a backup.
pub(crate) fn make(layout: &Layout, occasion: Occasion) -> StoreResult<()> {
    let _lock = FileLock::exclusive(layout, "backup")?;
    let folder = layout.backups();
    let ledger = connect(&layout.database())?;
    fs::create_dir_all(&folder)?;
    // Creating it empties what a killed process left.
    let draft = tempfile::TempPath::try_from_path(folder.join("draft"))?;
    let _ = fs::remove_file(folder.join("draft-journal"));
    drop(File::create(&draft)?);
    if occasion == Occasion::Daily && !has_room(&ledger, &folder)? {
        tracing::warn!("no room for a backup");
        return Ok(());
    }
    damage::verify(&ledger)?;
    let made_at = now();
    ledger.execute("VACUUM INTO CAST(?1 AS TEXT)", [draft.as_os_str().as_encoded_bytes()])?;
    File::options().write(true).open(&draft)?.sync_all()?;
    let newest = folder.join(format!("{made_at}{}", occasion.ending()));
    draft.persist(&newest).map_err(io::Error::from)?;
    flush_folder(&folder);
    let is_alike = |path: &PathBuf| *path != newest && path.to_string_lossy().ends_with(occasion.ending());
    for old in list_backups(&folder).into_iter().map(|(_, path)| path).filter(is_alike).skip(occasion.kept() - 1) {
        fs::remove_file(old)?;
    }
    tracing::info!(?occasion, "backed up");
    Ok(())
}

fn has_room(ledger: &Connection, folder: &Path) -> StoreResult<bool> {
    let size = ledger.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", [])?;
    Ok(fs4::available_space(folder).ok().is_none_or(|free| free > size.unwrap_or(0) + SPARE_BYTES))
}

impl Store {
    /// Asks for a backup soon, so that a restore does not open up what the user has just made private.
    pub(crate) fn back_up_soon(&self) {
        let _ = self.backup_requests.send(Request::BackUp);
    }
}

/// Starts the thread that makes a backup whenever the last is a day old, and soon after a request. The thread ends when
/// the sender is dropped.
pub(crate) fn start_thread(layout: Layout) -> io::Result<mpsc::Sender<Request>> {
    let (sender, asked) = mpsc::channel();
    thread::Builder::new().name("backup".into()).spawn(move || {
        let mut pause = FIRST_CHECK_DELAY;
        let mut is_asked = false;
        loop {
            (pause, is_asked) = match asked.recv_timeout(pause) {
                Ok(request) => (FIRST_CHECK_DELAY, is_asked || request == Request::BackUp),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    if let Err(error) = purge::purge(&layout) {
                        tracing::warn!(%error, "deleted sessions stay in the backups for now");
                    }
                    if let Err(failure) = make_if_due(&layout, is_asked) {
                        // `explain` logs the failure, and notes any damage for the next start.
                        failure.explain("back up", &layout.database());
                    }
                    (CHECK_INTERVAL, false)
                }
            };
        }
    })?;
    Ok(sender)
}

fn make_if_due(layout: &Layout, is_asked: bool) -> StoreResult<()> {
    let lock = FileLock::open(layout, "daily")?;
    let is_fresh = |(made_at, _): &(i64, PathBuf)| (now() - made_at).abs() < DAY_MS;
    if !is_asked && (lock.0.try_lock().is_err() || list_backups(&layout.backups()).iter().any(is_fresh)) {
        return Ok(());
    }
    if has_sessions(&connect(&layout.database())?)? { make(layout, Occasion::Daily) } else { Ok(()) }
}

fn has_sessions(ledger: &Connection) -> StoreResult<bool> {
    Ok(ledger.value::<bool>("SELECT 1 FROM sessions LIMIT 1", [])?.is_some())
}
