//! The user's choice after a damaged store was set aside.

use std::{
    fs,
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Result, SessionId, StoreStatus};
use rusqlite::Connection;

use super::{
    Occasion,
    damage::{self, UNDECIDED},
    list_backups, make,
    merge::merge,
    purge::deleted_sessions,
};
use crate::{
    FileLock, Store, error::StoreResult, layout::entries, migrations::migrate, now, sessions::delete_rows, sql::Queries,
};

/// The id and name of the project for workspaces that have lost their sessions.
const RECOVERED: (&str, &str) = ("recovered", "Recovered files");

impl Store {
    /// Checks every page. If one is damaged, the next start repairs the store.
    pub fn verify(&self) -> Result<()> {
        self.read(damage::verify)
    }

    /// Whether a damaged store waits for the user's choice, and when the backup on offer was made.
    pub fn status(&self) -> StoreStatus {
        let folder = self.undecided().pop();
        StoreStatus {
            backup_made_at: list_backups(folder.as_ref().unwrap_or(&self.layout.backups()))
                .first()
                .map(|(time, _)| *time),
            set_aside: folder.map(|folder| folder.to_string_lossy().into_owned()),
        }
    }

    /// Adds the backup's sessions to those that were salvaged or made since.
    pub fn restore_backup(&self) -> Result<StoreStatus> {
        let status = self.decide("restore a backup to", |folder| {
            let Some((_, backup)) = list_backups(folder).into_iter().next() else {
                return Err(Error::not_found("There is no sound backup to restore.").into());
            };
            // Upgrading changes a file, and the backup is to stay as it is.
            let copy = tempfile::TempPath::try_from_path(folder.join("draft"))?;
            fs::copy(backup, &copy)?;
            let mut backup = Connection::open(&copy)?;
            damage::verify(&backup).map_err(|failure| Error::invalid(format!("The backup is unusable: {failure}.")))?;
            migrate(&mut backup)?;
            backup.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")?;
            deleted_sessions(&self.layout).iter().try_for_each(|id| delete_rows(&backup, id))?;
            let sweeps = FileLock::open(&self.layout, "snapshots")?;
            sweeps.0.lock_shared()?;
            damage::link_all(&folder.join("snapshots"), &self.layout.snapshots())?;
            Ok(self.write(|db| {
                merge(&backup, db)?;
                self.bring_back_files(&backup, db, folder)
            })?)
        })?;
        // The latest backup may be one of the new store alone.
        if let Err(failure) = make(&self.layout, Occasion::Daily) {
            failure.explain("back up", &self.layout.database());
        }
        Ok(status)
    }

    pub fn decline_backup(&self) -> Result<StoreStatus> {
        self.decide("save to", |_| Ok(()))
    }

    /// The folders of the damaged stores that wait for a choice, oldest first.
    fn undecided(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> =
            entries(&self.layout.damaged()).filter(|folder| folder.join(UNDECIDED).exists()).collect();
        folders.sort();
        folders
    }

    /// Runs `act` on the newest damaged store that waits for a choice, and marks it as decided.
    fn decide(&self, verb: &str, act: impl FnOnce(&Path) -> StoreResult<()>) -> Result<StoreStatus> {
        let decide = || -> StoreResult<()> {
            let _lock = FileLock::exclusive(&self.layout, "restore")?;
            let mut waiting = self.undecided();
            let folder = waiting.pop().ok_or_else(|| Error::invalid("No damaged store is waiting for a choice."))?;
            act(&folder)?;
            if waiting.is_empty() {
                self.write(|db| self.adopt_workspaces(db))?;
            }
            Ok(fs::remove_file(folder.join(UNDECIDED))?)
        };
        decide().map_err(|failure| failure.explain(verb, &self.layout.database()))?;
        Ok(self.status())
    }

    /// Restores the blobs and workspace folders that the backup names. A copy that was deleted or pruned between the
    /// backup and the damage stays gone, and its version is marked so.
    fn bring_back_files(&self, backup: &Connection, db: &Connection, folder: &Path) -> StoreResult<()> {
        let texts = |sql| backup.all(sql, [], |row| Ok(row.get::<_, String>(0)?));
        for sha256 in texts("SELECT sha256 FROM blobs")? {
            let kept = folder.join("blobs").join(&sha256[..2]).join(&sha256);
            let place = self.layout.blob(&sha256);
            if kept.exists() {
                damage::link(&kept, &place)?;
            } else if !place.exists() {
                db.run("UPDATE versions SET copy_sha256 = NULL WHERE copy_sha256 = ?1", [&sha256])?;
            }
        }
        for id in texts("SELECT id FROM sessions WHERE workspace IS NULL")? {
            fs::create_dir_all(self.layout.workspace(&id.into()))?;
        }
        Ok(())
    }

    /// Gives a new session to each workspace that has files but no session. Their project is private, since that of the
    /// lost sessions may have been.
    fn adopt_workspaces(&self, db: &Connection) -> StoreResult<()> {
        let names = entries(&self.layout.sessions()).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        let mut ids: Vec<_> = names.filter(|id| uuid::Uuid::try_parse(id).is_ok()).map(SessionId::from).collect();
        ids.sort();
        for id in ids {
            let is_known = db.value::<bool>("SELECT 1 FROM sessions WHERE id = ?1", [&id])?.is_some();
            let Some(file) = entries(&self.layout.workspace(&id)).min() else { continue };
            if is_known || self.is_pending_session(&id) {
                continue;
            }
            let (project_id, project) = RECOVERED;
            let file = file.file_name().unwrap_or_default().to_string_lossy();
            let sql = "INSERT OR IGNORE INTO projects (id, name, private, created_at) VALUES (?1, ?2, 1, ?3)";
            db.run(sql, (project_id, project, now()))?;
            let sql = "INSERT INTO sessions (id, project_id, name, created_at) VALUES (?1, ?2, ?3, ?4)";
            db.run(sql, (&id, project_id, file, now()))?;
            db.run("INSERT INTO agents (id, session_id, created_at) VALUES (?1, ?1, ?2)", (&id, now()))?;
        }
        Ok(())
    }
}
