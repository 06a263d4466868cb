//! Opens the store, and brings its format up to date.

use std::{path::PathBuf, time::Duration};

use assay_protocol::{Error, Result};
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::{Layout, Store, ownership::lock_file, sql::Done};

/// A released migration never changes: a new format is a new file at the end of this list.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../migrations/001_ledger.sql")),
    M::up(include_str!("../migrations/002_snapshots.sql")),
    M::up(include_str!("../migrations/003_checkpoints.sql")),
    M::up(include_str!("../migrations/004_reproductions.sql")),
    M::up(include_str!("../migrations/005_sources.sql")),
    M::up(include_str!("../migrations/006_jobs.sql")),
    M::up(include_str!("../migrations/007_window.sql")),
    M::up(include_str!("../migrations/008_search.sql")),
];

impl Store {
    pub fn open(home: PathBuf) -> Result<Self> {
        let layout = Layout::new(home);
        let (writer, reader) = connections(&layout).map_err(|failure| failure.explain("open", &layout.database()))?;
        Ok(Self { layout, writer: Mutex::new(writer), reader: Mutex::new(reader) })
    }
}

fn connections(layout: &Layout) -> Done<(Connection, Connection)> {
    let whole_store = lock_file(layout, "store")?;
    whole_store.lock()?;
    let mut writer = connect(layout)?;
    let format: usize = writer.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format > MIGRATIONS.len() {
        return Err(Error::unavailable(format!(
            "The store at \"{}\" has format {format}, and this Assay reads up to {}. Update Assay to open it.",
            layout.database().display(),
            MIGRATIONS.len()
        ))
        .into());
    }
    writer.pragma_update(None, "journal_mode", "WAL")?;
    Migrations::from_slice(MIGRATIONS).to_latest(&mut writer).map_err(std::io::Error::other)?;
    let reader = connect(layout)?;
    reader.pragma_update(None, "query_only", true)?;
    whole_store.unlock()?;
    Ok((writer, reader))
}

fn connect(layout: &Layout) -> Done<Connection> {
    let connection = Connection::open(layout.database())?;
    connection.busy_timeout(Duration::from_secs(30))?;
    connection.set_prepared_statement_cache_capacity(96);
    // With WAL, NORMAL survives any crash of the app. A power cut can lose the last commits, never the file.
    connection
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608")?;
    Ok(connection)
}
