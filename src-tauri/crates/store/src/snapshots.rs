//! Snapshots of kernels' variables. Each kernel has at most one last snapshot, which it sleeps in or can go back to.

use assay_protocol::{GenerationId, Result, SessionId, Snapshot, SnapshotId, TurnId};
use rusqlite::{Connection, Row};

pub use crate::chunks::Chunks;
use crate::{
    NewMessage, Speaker, Store,
    error::{StoreResult, not_found},
    messages, now,
    sql::{Columns, Json, Queries},
};

/// The SQL condition that a row belongs to the kernel of the session `?1` and the language `?2`.
const OF_KERNEL: &str = "session_id = ?1 AND language = ?2";
/// How many snapshots of earlier kernels stay recoverable. Those whose wake failed are counted separately.
const SET_ASIDE: u32 = 3;

/// Where a snapshot's variables came from.
#[derive(Debug, Clone)]
pub struct SnapshotOrigin {
    /// The revision of the last attempt that changed them.
    pub revision: Option<u64>,
    /// The first generation that had them.
    pub lineage: GenerationId,
    pub runtime: String,
    pub unsaved: Vec<String>,
}

/// A kernel's last snapshot, or an earlier one that is still recoverable.
#[derive(Debug, Clone)]
pub struct LastSnapshot {
    pub id: SnapshotId,
    pub record: Snapshot,
    pub provenance: SnapshotOrigin,
    /// Whether the kernel sleeps in it. If not, the kernel's variables may have changed since.
    pub is_asleep: bool,
    /// Attempts with a higher revision ran after the snapshot was saved.
    pub since: u64,
    pub notice: Option<String>,
    pub wake_failed: bool,
}

impl Store {
    /// Stores a snapshot as the kernel's last, with the names of its variables. The kernel stays awake.
    pub fn add_snapshot(
        &self,
        session_id: &SessionId,
        kernel: &str,
        origin: &SnapshotOrigin,
        names: &[String],
        data: Chunks,
    ) -> Result<SnapshotId> {
        let id = SnapshotId::generate();
        self.write(|db| {
            db.run(
                "INSERT INTO snapshots (id, session_id, language, revision, lineage, runtime, unsaved, size, saved_at,
                 chunks, names) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                (
                    &id,
                    session_id,
                    kernel,
                    origin.revision,
                    &origin.lineage,
                    &origin.runtime,
                    Json(&origin.unsaved),
                    data.size,
                    now(),
                    Json(&data.names),
                    Json(&names),
                ),
            )?;
            set_last_aside(db, session_id, kernel, &id)?;
            make_last(db, session_id, kernel, &id, false, origin.revision)
        })?;
        Ok(id)
    }

    pub fn last_snapshot(&self, session_id: &SessionId, kernel: &str) -> Result<Option<LastSnapshot>> {
        let sql =
            "SELECT id, size, saved_at, revision, lineage, runtime, unsaved, wake_failed, is_asleep, since, notice
            FROM last_snapshots AS kernel JOIN snapshots ON id = snapshot_id
            WHERE kernel.session_id = ?1 AND kernel.language = ?2";
        self.read(|db| db.first(sql, (session_id, kernel), read_snapshot))
    }

    /// The names of the variables that the kernel sleeps with. There are none unless it is asleep.
    pub fn sleeping_names(&self, session_id: &SessionId, kernel: &str) -> Result<Vec<String>> {
        let sql = "SELECT names FROM last_snapshots AS kernel JOIN snapshots ON id = snapshot_id
            WHERE kernel.session_id = ?1 AND kernel.language = ?2 AND is_asleep";
        let names = self.read(|db| db.first(sql, (session_id, kernel), |row| Ok(row.get_json("names")?)))?;
        Ok(names.flatten().unwrap_or_default())
    }

    /// The snapshots that were set aside, and the last one unless the kernel sleeps in it. Newest first.
    pub fn recoverable_snapshots(&self, session_id: &SessionId, kernel: &str) -> Result<Vec<LastSnapshot>> {
        let sql = "SELECT id, size, saved_at, revision, lineage, runtime, unsaved, wake_failed, 0 AS is_asleep,
                coalesce(since, set_aside_since) AS since, notice
            FROM snapshots LEFT JOIN last_snapshots ON id = snapshot_id
            WHERE snapshots.session_id = ?1 AND snapshots.language = ?2
                AND (set_aside_since IS NOT NULL OR NOT is_asleep)
            ORDER BY saved_at DESC";
        self.read(|db| db.all(sql, (session_id, kernel), read_snapshot))
    }

    /// Leaves the kernel asleep in this snapshot. The one that it replaces stays recoverable.
    pub fn recover_snapshot(&self, session_id: &SessionId, kernel: &str, snapshot: &LastSnapshot) -> Result<()> {
        self.write(|db| {
            set_last_aside(db, session_id, kernel, &snapshot.id)?;
            make_last(db, session_id, kernel, &snapshot.id, true, Some(snapshot.since))
        })
    }

    /// Makes a snapshot no longer recoverable. Its data stays while undo needs it.
    pub fn discard_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        self.write(|db| {
            db.run("UPDATE snapshots SET set_aside_since = NULL WHERE session_id = ?1 AND id = ?2", (session_id, id))?;
            let sql = "DELETE FROM last_snapshots WHERE session_id = ?1 AND snapshot_id = ?2 AND NOT is_asleep";
            db.run(sql, (session_id, id))?;
            drop_unneeded(db, session_id)
        })
    }

    /// Marks the kernel as asleep in its last snapshot. `notice` is for the user, and `news` for the model.
    pub fn record_sleep(
        &self,
        session_id: &SessionId,
        kernel: &str,
        notice: Option<&str>,
        news: Option<&str>,
    ) -> Result<()> {
        let sql = format!("UPDATE last_snapshots SET is_asleep = 1, notice = ?3 WHERE {OF_KERNEL}");
        self.write(|db| {
            db.run(&sql, (session_id, kernel, notice))?;
            clear_unsaved_quit(db, session_id, kernel)?;
            news.map_or(Ok(()), |news| add_news(db, session_id, kernel, news))
        })
    }

    /// Marks the kernel as awake. `failure` says why its variables did not come back, and `news` is for the model.
    pub fn record_wake(&self, snapshot_id: &SnapshotId, failure: Option<&str>, news: Option<&str>) -> Result<()> {
        self.write(|db| {
            db.run("UPDATE snapshots SET wake_failed = ?2 WHERE id = ?1", (snapshot_id, failure.is_some()))?;
            let sql = "UPDATE last_snapshots SET is_asleep = 0, notice = ?2,
                news = coalesce(news || ' ' || ?3, news, ?3) WHERE snapshot_id = ?1";
            db.run(sql, (snapshot_id, failure, news)).map(drop)
        })
    }

    /// What to tell the user if the last quit did not save this kernel's variables.
    pub fn unsaved_quit(&self, session_id: &SessionId, kernel: &str) -> Result<Option<String>> {
        self.read(|db| db.value(&format!("SELECT notice FROM unsaved_quits WHERE {OF_KERNEL}"), (session_id, kernel)))
    }

    pub fn set_unsaved_quit(&self, session_id: &SessionId, kernel: &str, notice: Option<&str>) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO unsaved_quits (session_id, language, notice) VALUES (?1, ?2, ?3)";
        self.write(|db| match notice {
            Some(notice) => db.run(sql, (session_id, kernel, notice)).map(drop),
            None => clear_unsaved_quit(db, session_id, kernel),
        })
    }

    pub fn set_asleep(&self, session_id: &SessionId, kernel: &str, is_asleep: bool, why: Option<&str>) -> Result<()> {
        let sql = format!("UPDATE last_snapshots SET is_asleep = ?3, notice = ?4 WHERE {OF_KERNEL}");
        self.write(|db| db.run(&sql, (session_id, kernel, is_asleep, why)).map(drop))
    }

    /// Leaves the kernel asleep in one of the session's snapshots. With `None`, the kernel has no last snapshot
    /// afterwards.
    pub fn sleep_in(&self, session_id: &SessionId, kernel: &str, snapshot_id: Option<&SnapshotId>) -> Result<()> {
        self.write(|db| {
            let sql = format!("SELECT snapshot_id FROM last_snapshots WHERE {OF_KERNEL}");
            let last: Option<SnapshotId> = db.value(&sql, (session_id, kernel))?;
            db.run(
                "UPDATE snapshots SET set_aside_since = coalesce(revision, 0) WHERE id = ?1 AND wake_failed",
                [last],
            )?;
            let Some(id) = snapshot_id else {
                db.run(&format!("DELETE FROM last_snapshots WHERE {OF_KERNEL}"), (session_id, kernel))?;
                return drop_unneeded(db, session_id);
            };
            let sql = format!("SELECT 1 FROM snapshots WHERE {OF_KERNEL} AND id = ?3");
            db.value::<bool>(&sql, (session_id, kernel, id))?.ok_or_else(|| not_found("snapshot", id))?;
            make_last(db, session_id, kernel, id, true, None)
        })
    }

    /// Keeps a snapshot from being deleted until `release_snapshot` is called.
    pub fn hold_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        let sql = "UPDATE snapshots SET holds = holds + 1 WHERE session_id = ?1 AND id = ?2";
        self.write(|db| if db.run(sql, (session_id, id))? == 0 { Err(not_found("snapshot", id)) } else { Ok(()) })
    }

    pub fn release_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE snapshots SET holds = max(holds - 1, 0) WHERE session_id = ?1 AND id = ?2";
            db.run(sql, (session_id, id))?;
            drop_unneeded(db, session_id)
        })
    }

    /// Copies a snapshot to another session, sharing its data. The copy starts with one hold.
    pub fn share_snapshot(
        &self,
        from_session: &SessionId,
        id: &SnapshotId,
        to_session: &SessionId,
    ) -> Result<SnapshotId> {
        let sql = "INSERT INTO snapshots
            (id, session_id, language, revision, lineage, runtime, unsaved, size, saved_at, holds, chunks, names)
            SELECT ?3, ?4, language, revision, lineage, runtime, unsaved, size, saved_at, 1, chunks, names
            FROM snapshots WHERE session_id = ?1 AND id = ?2";
        let copy = SnapshotId::generate();
        self.write(|db| match db.run(sql, (from_session, id, &copy, to_session))? {
            0 => Err(not_found("snapshot", id)),
            _ => Ok(copy.clone()),
        })
    }

    /// Stores a note about a kernel's variables, for the model's next step.
    pub fn add_kernel_note(&self, session_id: &SessionId, kernel: &str, news: &str) -> Result<()> {
        self.write(|db| add_news(db, session_id, kernel, news))
    }

    /// Moves the waiting notes about kernels into a turn, as one message that `format` writes. If it fails, they still
    /// wait.
    pub fn deliver_kernel_notes(
        &self,
        session_id: &SessionId,
        turn_id: &TurnId,
        format: impl Fn(&str) -> String,
    ) -> Result<()> {
        let sql = "SELECT news FROM last_snapshots WHERE session_id = ?1 AND news IS NOT NULL";
        let waiting_notes = |db: &Connection| db.all(sql, [session_id], |row| Ok(row.get::<_, String>(0)?));
        if self.read(waiting_notes)?.is_empty() {
            return Ok(());
        }
        self.write(|db| {
            let note = format(&waiting_notes(db)?.join("\n\n"));
            messages::insert(db, turn_id, &NewMessage::from(Speaker::Note, note))?;
            db.run("UPDATE last_snapshots SET news = NULL WHERE session_id = ?1", [session_id]).map(drop)
        })
    }
}

/// Makes a snapshot the kernel's last, and drops those that are then too old to stay recoverable.
fn make_last(
    db: &Connection,
    session_id: &SessionId,
    kernel: &str,
    id: &SnapshotId,
    is_asleep: bool,
    since: Option<u64>,
) -> StoreResult<()> {
    db.run(
        "INSERT INTO last_snapshots (session_id, language, snapshot_id, is_asleep, since)
         VALUES (?1, ?2, ?3, ?4, coalesce(?5, (SELECT max(state_revision) FROM attempts WHERE session_id = ?1), 0))
         ON CONFLICT (session_id, language)
         DO UPDATE SET snapshot_id = ?3, is_asleep = ?4, since = excluded.since, notice = NULL",
        (session_id, kernel, id, is_asleep, since),
    )?;
    db.run("UPDATE snapshots SET set_aside_since = NULL WHERE id = ?1", [id])?;
    let sql = format!(
        "UPDATE snapshots SET set_aside_since = NULL WHERE id IN (
            SELECT id FROM (
                SELECT id, row_number() OVER (PARTITION BY wake_failed ORDER BY saved_at DESC) AS age
                FROM snapshots WHERE {OF_KERNEL} AND set_aside_since IS NOT NULL
            ) WHERE age > {SET_ASIDE})"
    );
    db.run(&sql, (session_id, kernel))?;
    drop_unneeded(db, session_id)
}

/// Keeps the last snapshot recoverable, unless `successor` holds a later state of the same variables.
fn set_last_aside(db: &Connection, session_id: &SessionId, kernel: &str, successor: &SnapshotId) -> StoreResult<()> {
    let sql = "UPDATE snapshots SET set_aside_since = kernel.since FROM last_snapshots AS kernel
        WHERE id = kernel.snapshot_id AND kernel.session_id = ?1 AND kernel.language = ?2
        AND lineage != (SELECT lineage FROM snapshots AS successor WHERE successor.id = ?3)";
    db.run(sql, (session_id, kernel, successor)).map(drop)
}

fn add_news(db: &Connection, session_id: &SessionId, kernel: &str, news: &str) -> StoreResult<()> {
    let sql = format!(
        "UPDATE last_snapshots SET news = coalesce(news || ' ', '') || ?3
         WHERE {OF_KERNEL} AND instr(coalesce(news, ''), ?3) = 0"
    );
    db.run(&sql, (session_id, kernel, news)).map(drop)
}

fn clear_unsaved_quit(db: &Connection, session_id: &SessionId, kernel: &str) -> StoreResult<()> {
    db.run(&format!("DELETE FROM unsaved_quits WHERE {OF_KERNEL}"), (session_id, kernel)).map(drop)
}

fn read_snapshot(row: &Row) -> StoreResult<LastSnapshot> {
    let runtime: String = row.get("runtime")?;
    Ok(LastSnapshot {
        id: row.get("id")?,
        record: Snapshot {
            snapshot_id: row.get("id")?,
            size: row.get("size")?,
            saved_at: row.get("saved_at")?,
            runtime_version: runtime.split(' ').next().unwrap_or_default().to_owned(),
        },
        provenance: SnapshotOrigin {
            revision: row.get("revision")?,
            lineage: row.get("lineage")?,
            runtime,
            unsaved: row.get_json("unsaved")?.unwrap_or_default(),
        },
        is_asleep: row.get("is_asleep")?,
        since: row.get("since")?,
        notice: row.get("notice")?,
        wake_failed: row.get("wake_failed")?,
    })
}

/// Deletes the snapshots that are not held, not recoverable, and not a kernel's last.
fn drop_unneeded(db: &Connection, session_id: &SessionId) -> StoreResult<()> {
    let sql = "DELETE FROM snapshots WHERE session_id = ?1 AND holds = 0 AND set_aside_since IS NULL
        AND id NOT IN (SELECT snapshot_id FROM last_snapshots WHERE session_id = ?1)";
    db.run(sql, [session_id]).map(drop)
}
