//! The connections that only read. There are several, so that a long read does not hold up a short one.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use crate::{connection::configure, error::StoreResult};

/// How many reads can run at once.
const CONNECTIONS: usize = 4;

pub(crate) struct Readers {
    database: PathBuf,
    /// The first is opened at the start, and each of the others when it is first needed.
    connections: [Mutex<Option<Connection>>; CONNECTIONS],
}

impl Readers {
    pub fn open(database: PathBuf) -> StoreResult<Self> {
        let readers = Self { database, connections: Default::default() };
        *readers.connections[0].lock() = Some(connect_to_read(&readers.database)?);
        Ok(readers)
    }

    /// Lends `read` a connection. It waits only if all of them are in use.
    pub fn with_connection<T>(&self, read: impl FnOnce(&Connection) -> StoreResult<T>) -> StoreResult<T> {
        let free = self.connections.iter().find_map(Mutex::try_lock);
        let mut slot = free.unwrap_or_else(|| self.connections[CONNECTIONS - 1].lock());
        match &mut *slot {
            Some(connection) => read(connection),
            unopened => read(unopened.insert(connect_to_read(&self.database)?)),
        }
    }
}

/// Fails if the ledger has been removed, where the default would make an empty one.
fn connect_to_read(database: &Path) -> StoreResult<Connection> {
    let connection = Connection::open_with_flags(database, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    configure(&connection)?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use assay_protocol::PageRequest;

    use super::*;
    use crate::{NewSession, SessionChange, Store};

    #[test]
    fn reads_pass_a_writer_that_waits_for_another_process() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path().to_owned()).unwrap();
        let id = store.create_session(NewSession::default()).unwrap().id;
        let other_process = Connection::open(store.layout().database()).unwrap();
        other_process.execute_batch("BEGIN IMMEDIATE").unwrap();

        thread::scope(|scope| {
            let renaming = scope.spawn(|| store.change_session(&id, SessionChange::Name("Renamed")));
            while !store.writer.is_locked() {
                thread::yield_now();
            }
            assert_eq!(store.session(&id).unwrap().name, None);
            assert!(!store.session_privacy(&id).unwrap().is_private);
            assert_eq!(store.cells(&id, PageRequest::ALL).unwrap().items, []);
            store.lock_session(&id).unwrap();
            assert!(!renaming.is_finished());

            other_process.execute_batch("ROLLBACK").unwrap();
            assert_eq!(renaming.join().unwrap().unwrap().name.as_deref(), Some("Renamed"));
        });
    }

    #[test]
    fn a_read_passes_another_that_is_under_way() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path().to_owned()).unwrap();
        let id = store.create_session(NewSession::default()).unwrap().id;
        assert_eq!(store.read(|_| Ok(store.session(&id)?)).unwrap().id, id);
    }
}
