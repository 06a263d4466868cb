//! Deletes a session, also on a full disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Result, SessionId};

use crate::{SessionLock, Store, reserve, sessions::delete_rows, sql::Queries};

/// The tables that hold most of a session's bytes, with the condition that finds its rows in each. A table comes
/// before those that it refers to.
const BULKY_ROWS: [(&str, &str); 7] = [
    ("host_calls", "cell_id IN (SELECT id FROM cells WHERE session_id = ?1)"),
    ("model_calls", "agent_id IN (SELECT id FROM agents WHERE session_id = ?1)"),
    ("retrievals", "session_id = ?1"),
    ("file_events", "session_id = ?1"),
    ("versions", "session_id = ?1"),
    ("cells", "session_id = ?1"),
    ("messages", "agent_id IN (SELECT id FROM agents WHERE session_id = ?1)"),
];
const BATCH_ROWS: usize = 256;

impl Store {
    /// Deletes a session's rows and files. Its folder stays if another session works in it, and so do shared blobs.
    pub fn delete_session(&self, id: &SessionId, _owner: &SessionLock) -> Result<()> {
        let folder = self.layout.session(id);
        let mut released = self.release_reserve_if_full();
        if released.is_some() {
            // Emptying the log can make the ledger grow, and a deletion that fails may leave no room for that.
            let _ = self.empty_log();
        }
        if let Err(error) = self.write(|db| delete_rows(db, id)) {
            if !self.was_out_of_space() {
                return Err(error);
            }
            // The files go first, since their space may be all that there is.
            released.get_or_insert_with(|| reserve::release(&self.layout));
            let _ = self.remove_folder(id, &folder);
            self.delete_in_batches(id)?;
        }
        self.purge_backups_of(id);
        self.flusher.flush_now();
        let removed = self.remove_folder(id, &folder);
        self.drop_unused_blobs()?;
        self.sweep_chunks()?;
        self.drop_from_index(id);
        let _ = self.empty_log();
        let _ = fs::remove_file(self.layout.lock(id));
        removed
    }

    /// Deletes a session in small transactions, since each needs as much free space as the pages that it changes.
    fn delete_in_batches(&self, id: &SessionId) -> Result<()> {
        for (table, condition) in BULKY_ROWS {
            let sql = format!(
                "DELETE FROM {table} WHERE key IN (SELECT key FROM {table} WHERE {condition}
                 ORDER BY key DESC LIMIT ?2)"
            );
            let mut batch = BATCH_ROWS;
            loop {
                let _ = self.empty_log();
                match self.write(|db| db.run(&sql, (id, batch))) {
                    Ok(0) => break,
                    Ok(_) => {}
                    Err(_) if batch > 1 => batch /= 4,
                    Err(_) => self.without_overwriting(|| self.write(|db| db.run(&sql, (id, 1)))).map(drop)?,
                }
            }
        }
        self.write(|db| delete_rows(db, id))
    }

    /// Runs `delete` without overwriting the deleted text, which then stays in the ledger's free pages. This is for a
    /// row that is larger than the free space.
    fn without_overwriting<T>(&self, delete: impl FnOnce() -> T) -> T {
        let _ = self.writer.lock().pragma_update(None, "secure_delete", "FAST");
        let deleted = delete();
        let _ = self.writer.lock().pragma_update(None, "secure_delete", "ON");
        deleted
    }

    /// Removes the session's folder, or only its journals if another session's workspace is inside.
    fn remove_folder(&self, id: &SessionId, folder: &Path) -> Result<()> {
        let sql = "SELECT DISTINCT workspace FROM sessions WHERE workspace IS NOT NULL AND id != ?1";
        let in_use = self.read(|db| db.all(sql, [id], |row| Ok(PathBuf::from(row.get::<_, String>(0)?))))?;
        let own = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        if in_use.iter().any(|path| fs::canonicalize(path).is_ok_and(|path| path.starts_with(&own))) {
            let _ = fs::remove_dir_all(self.layout.journals(id));
            return Ok(());
        }
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::unavailable(format!(
                "The session is deleted, but its folder \"{}\" could not be: {error}. Delete it by hand.",
                folder.display()
            ))),
            _ => Ok(()),
        }
    }
}
