//! Opens connections to a ledger, with the settings that all of them share.

use std::path::Path;

use rusqlite::Connection;

use crate::error::StoreResult;

pub(crate) fn connect(database: &Path) -> StoreResult<Connection> {
    let connection = Connection::open(database)?;
    configure(&connection).map(|()| connection)
}

pub(crate) fn configure(connection: &Connection) -> StoreResult<()> {
    connection.busy_handler(Some(crate::waiting::retry_when_busy))?;
    connection.set_prepared_statement_cache_capacity(96);
    // With WAL, NORMAL survives any crash of the app. A power cut loses the commits that `Flusher` has not reached.
    let pragmas = "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608;
        PRAGMA secure_delete = ON; PRAGMA checkpoint_fullfsync = ON";
    Ok(connection.execute_batch(pragmas)?)
}
