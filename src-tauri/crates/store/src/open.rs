//! Opens the store, and brings its format up to date.

use std::{
    fs::TryLockError,
    path::{Path, PathBuf},
    time::Duration,
};

use assay_protocol::{Error, Result};
use parking_lot::Mutex;
use rusqlite::{Connection, config::DbConfig};

use crate::{
    FileLock, Layout, Store,
    backup::{self, Occasion, damage},
    connection::{configure, connect},
    error::StoreResult,
    flush::Flusher,
    markers,
    migrations::{self, migrate},
    readers::Readers,
    reserve,
    sql::Queries,
};

impl Store {
    /// The number of the stored format.
    pub const FORMAT: usize = migrations::FORMAT;

    /// Opens or makes the store. A damaged one is set aside, and a new one is made from all that can be read of it.
    pub fn open(home: PathBuf) -> Result<Self> {
        let layout = Layout::new(home);
        let opened = match open(&layout) {
            Err(failure) if failure.is_out_of_space() => {
                let _reserve = reserve::release(&layout);
                open(&layout)
            }
            opened => opened.inspect(|_| reserve::fill(&layout)),
        };
        opened.map_err(|failure| failure.explain("open", &layout.database()))
    }

    /// Moves the write-ahead log into the ledger and empties it, since it also keeps old copies of pages. It does not
    /// wait for a long read, such as a backup's, because writers would then wait too.
    pub fn empty_log(&self) -> Result<()> {
        self.flusher.flush_now();
        let empty = || {
            let ledger = connect(&self.layout.database())?;
            ledger.busy_timeout(Duration::from_millis(100))?;
            ledger.value::<i64>("PRAGMA wal_checkpoint(TRUNCATE)", []).map(drop)
        };
        empty().map_err(|failure| failure.explain("tidy", &self.layout.database()))
    }
}

fn open(layout: &Layout) -> StoreResult<Store> {
    let _whole_store = FileLock::exclusive(layout, "store")?;
    let in_use = FileLock::open(layout, "in-use")?;
    let is_alone = match in_use.0.try_lock() {
        Ok(()) => in_use.0.unlock().map(|()| true)?,
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(error)) => return Err(error.into()),
    };
    in_use.0.lock_shared()?;
    let writer = match open_writer(layout, is_alone) {
        Err(failure) if failure.is_damage() && is_alone => {
            tracing::error!(cause = %failure, "the store is damaged");
            damage::set_aside(layout)?;
            open_writer(layout, is_alone)?
        }
        other => other?,
    };
    markers::mark_made(&layout.database());
    let readers = Readers::open(layout.database())?;
    let backup_requests = backup::start_thread(layout.clone())?;
    let flusher = Flusher::start(layout.clone())?;
    // The log may be new, and its name is on the disk only once its folder is flushed.
    flusher.flush_file_soon(layout.write_ahead_log());
    Ok(Store {
        layout: layout.clone(),
        writer: Mutex::new(writer),
        readers,
        flusher,
        is_out_of_space: false.into(),
        backup_requests,
        _in_use: in_use,
    })
}

/// Opens the connection that writes, and upgrades the ledger. It writes nothing until it knows that it can read the
/// format. `is_alone` means that no other process has the store open.
fn open_writer(layout: &Layout, is_alone: bool) -> StoreResult<Connection> {
    let database = layout.database();
    if is_alone {
        damage::install_salvaged(layout)?;
        check_format(&database, damage::header_format(&database)?.unwrap_or(0))?;
        damage::check_files(layout)?;
    }
    let mut writer = Connection::open(&database)?;
    // Closing would otherwise fold the log into a store that is refused or damaged.
    writer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    configure(&writer)?;
    let format: usize = writer.pragma_query_value(None, "user_version", |row| row.get(0))?;
    check_format(&database, format)?;
    if format == 0 {
        damage::check_new(&writer, &database)?;
    }
    if is_alone {
        damage::verify_if_suspect(&writer, &database)?;
    }
    if (1..Store::FORMAT).contains(&format) {
        backup::make(layout, Occasion::Upgrade)?;
    }
    writer.pragma_update(None, "journal_mode", "WAL")?;
    migrate(&mut writer)?;
    writer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok(writer)
}

fn check_format(database: &Path, format: usize) -> Result<()> {
    if format <= Store::FORMAT {
        return Ok(());
    }
    Err(Error::unavailable(format!(
        "The store at \"{}\" has format {format}, and this Assay reads up to {}. Update Assay to open it.",
        database.display(),
        Store::FORMAT
    )))
}
