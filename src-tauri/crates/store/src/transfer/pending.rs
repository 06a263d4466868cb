//! A session that is being imported or forked. Unless its rows are committed, nothing of it stays, even if the process
//! is killed.
//!
//! The lock file `arriving/ID.lock` is made first and removed last. A process that can lock it knows that the
//! owner has died, and removes what was left.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use assay_protocol::{Result, SessionId};

use super::is_sha256;
use crate::{
    Store,
    error::{StoreError, StoreResult},
    sql::Queries,
};

/// A new session's id and temporary files. Dropping it removes all its files, unless its rows were committed.
pub struct PendingSession<'a> {
    store: &'a Store,
    id: SessionId,
    _lock: File,
}

impl Store {
    pub fn begin_pending_session(&self) -> Result<PendingSession<'_>> {
        self.remove_abandoned_sessions();
        let id = SessionId::generate();
        // This is in a transaction so that nobody finds the file before it is locked.
        let lock = self.write(|_| {
            fs::create_dir_all(self.pending_folder())?;
            let lock = File::create_new(self.pending_folder().join(format!("{id}.lock")))?;
            lock.lock()?;
            Ok(lock)
        })?;
        let pending = PendingSession { store: self, id, _lock: lock };
        fs::create_dir_all(pending.blobs())
            .map_err(|error| StoreError::from(error).explain("save to", &pending.blobs()))?;
        Ok(pending)
    }

    /// Removes what killed processes left of the sessions that they were importing or forking.
    pub fn remove_abandoned_sessions(&self) {
        for entry in fs::read_dir(self.pending_folder()).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".lock"));
            let Some(id) = id.filter(|id| uuid::Uuid::try_parse(id).is_ok()) else { continue };
            let take = || File::options().write(true).open(entry.path()).ok().filter(|lock| lock.try_lock().is_ok());
            if let Ok(Some(lock)) = self.write(|_| Ok(take())) {
                drop(PendingSession { store: self, id: id.into(), _lock: lock });
            }
        }
    }

    pub(crate) fn is_pending_session(&self, id: &SessionId) -> bool {
        self.pending_folder().join(format!("{id}.lock")).exists()
    }

    fn pending_folder(&self) -> PathBuf {
        self.layout.database().with_file_name("arriving")
    }
}

impl PendingSession<'_> {
    pub fn session_id(&self) -> &SessionId {
        &self.id
    }

    /// A temporary folder, which is removed when this is dropped.
    pub fn scratch(&self) -> PathBuf {
        self.store.pending_folder().join(self.id.as_str())
    }

    /// The folder in which new blobs wait, each named by its hash.
    pub fn blobs(&self) -> PathBuf {
        self.scratch().join("blobs")
    }

    /// Notes a blob that is about to be put in the store, so that it can be removed if the session is not committed.
    pub(super) fn expect_blob(&self, sha256: Option<&str>) -> io::Result<()> {
        let Some(sha256) = sha256 else { return Ok(()) };
        File::options()
            .create(true)
            .append(true)
            .open(self.expected_blobs())?
            .write_all(format!("{sha256}\n").as_bytes())
    }

    /// A file with one hash on each line.
    fn expected_blobs(&self) -> PathBuf {
        self.scratch().join("expected-blobs")
    }

    /// Returns whether the session was committed. If not, it removes the blobs that were added for it.
    fn drop_stray_blobs(&self, db: &rusqlite::Connection) -> StoreResult<bool> {
        let has = |sql, key: &str| db.value::<bool>(sql, [key]).map(|found| found.is_some());
        if has("SELECT 1 FROM sessions WHERE id = ?1", &self.id)? {
            return Ok(true);
        }
        for sha256 in fs::read_to_string(self.expected_blobs()).unwrap_or_default().lines() {
            if is_sha256(sha256) && !has("SELECT 1 FROM blobs WHERE sha256 = ?1", sha256)? {
                ignore_not_found(fs::remove_file(self.store.layout.blob(sha256)))?;
            }
        }
        Ok(false)
    }
}

impl Drop for PendingSession<'_> {
    fn drop(&mut self) {
        let Ok(is_committed) = self.store.write(|db| self.drop_stray_blobs(db)) else { return };
        let clear = || {
            if is_committed {
                self.store.flusher.flush_folder_soon(&self.store.layout.session(&self.id));
            } else {
                ignore_not_found(fs::remove_dir_all(self.store.layout.session(&self.id)))?;
            }
            ignore_not_found(fs::remove_dir_all(self.scratch()))?;
            ignore_not_found(fs::remove_file(self.scratch().with_extension("lock")))
        };
        if let Err(error) = clear() {
            tracing::warn!(%error, session_id = %self.id, "could not clear up after an import");
        }
    }
}

fn ignore_not_found(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
