//! Snapshots of kernels' variables, and the one that each kernel sleeps in or can go back to.

use assay_protocol::{GenerationId, Result, SessionId, Snapshot, SnapshotId, TurnId};
use rusqlite::{Connection, Row};

pub use crate::chunks::Chunks;
use crate::{
    NewMessage, Speaker, Store, messages, now,
    sql::{Columns, Done, Json, Queries, missing},
};

const ITS: &str = "session_id = ?1 AND language = ?2";
/// How many snapshots of earlier kernels stay on offer. Those whose wake failed are counted apart.
const SET_ASIDE: u32 = 3;

/// Where a snapshot's variables came from.
#[derive(Debug, Clone)]
pub struct Provenance {
    /// Of the last attempt that made them.
    pub revision: Option<u64>,
    /// The first generation that had them.
    pub lineage: GenerationId,
    pub runtime: String,
    pub unsaved: Vec<String>,
}

/// A kernel's last snapshot, or one that was its last and is still on offer.
#[derive(Debug, Clone)]
pub struct LastSnapshot {
    pub id: SnapshotId,
    pub record: Snapshot,
    pub provenance: Provenance,
    /// Otherwise the kernel may have moved on from it.
    pub is_asleep: bool,
    /// Attempts after this revision ran after it.
    pub since: u64,
    pub notice: Option<String>,
    pub wake_failed: bool,
}

impl Store {
    /// It becomes the kernel's last, which is still awake.
    pub fn add_snapshot(
        &self,
        session_id: &SessionId,
        kernel: &str,
        of: &Provenance,
        data: Chunks,
    ) -> Result<SnapshotId> {
        let id = SnapshotId::generate();
        self.write(|db| {
            db.run(
                "INSERT INTO snapshots (id, session_id, language, revision, lineage, runtime, unsaved, size, saved_at,
                 chunks) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
                (
                    &id,
                    session_id,
                    kernel,
                    of.revision,
                    &of.lineage,
                    &of.runtime,
                    Json(&of.unsaved),
                    data.size,
                    now(),
                    Json(&data.names),
                ),
            )?;
            set_last_aside(db, session_id, kernel, &id)?;
            make_last(db, session_id, kernel, &id, false, of.revision)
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

    /// Leaves the kernel asleep in this snapshot. The one that it replaces stays on offer.
    pub fn recover_snapshot(&self, session_id: &SessionId, kernel: &str, snapshot: &LastSnapshot) -> Result<()> {
        self.write(|db| {
            set_last_aside(db, session_id, kernel, &snapshot.id)?;
            make_last(db, session_id, kernel, &snapshot.id, true, Some(snapshot.since))
        })
    }

    /// Takes a snapshot off offer. Its data stays while undo needs it.
    pub fn discard_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        self.write(|db| {
            db.run("UPDATE snapshots SET set_aside_since = NULL WHERE session_id = ?1 AND id = ?2", (session_id, id))?;
            let sql = "DELETE FROM last_snapshots WHERE session_id = ?1 AND snapshot_id = ?2 AND NOT is_asleep";
            db.run(sql, (session_id, id))?;
            drop_unneeded(db, session_id)
        })
    }

    /// Records a sleep in the last snapshot together with what the user and the model must hear of it.
    pub fn record_sleep(
        &self,
        session_id: &SessionId,
        kernel: &str,
        notice: Option<&str>,
        news: Option<&str>,
    ) -> Result<()> {
        let sql = format!("UPDATE last_snapshots SET is_asleep = 1, notice = ?3 WHERE {ITS}");
        self.write(|db| {
            db.run(&sql, (session_id, kernel, notice))?;
            clear_unsaved_quit(db, session_id, kernel)?;
            news.map_or(Ok(()), |news| add_news(db, session_id, kernel, news))
        })
    }

    /// The kernel no longer sleeps. `failure` says why its variables did not come back.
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
        self.read(|db| db.value(&format!("SELECT notice FROM unsaved_quits WHERE {ITS}"), (session_id, kernel)))
    }

    pub fn set_unsaved_quit(&self, session_id: &SessionId, kernel: &str, notice: Option<&str>) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO unsaved_quits (session_id, language, notice) VALUES (?1, ?2, ?3)";
        self.write(|db| match notice {
            Some(notice) => db.run(sql, (session_id, kernel, notice)).map(drop),
            None => clear_unsaved_quit(db, session_id, kernel),
        })
    }

    pub fn set_asleep(&self, session_id: &SessionId, kernel: &str, is_asleep: bool, why: Option<&str>) -> Result<()> {
        let sql = format!("UPDATE last_snapshots SET is_asleep = ?3, notice = ?4 WHERE {ITS}");
        self.write(|db| db.run(&sql, (session_id, kernel, is_asleep, why)).map(drop))
    }

    /// Leaves the kernel asleep in one of the session's snapshots, or with none.
    pub fn sleep_in(&self, session_id: &SessionId, kernel: &str, snapshot_id: Option<&SnapshotId>) -> Result<()> {
        self.write(|db| {
            let sql = format!("SELECT snapshot_id FROM last_snapshots WHERE {ITS}");
            let last: Option<SnapshotId> = db.value(&sql, (session_id, kernel))?;
            db.run(
                "UPDATE snapshots SET set_aside_since = coalesce(revision, 0) WHERE id = ?1 AND wake_failed",
                [last],
            )?;
            let Some(id) = snapshot_id else {
                db.run(&format!("DELETE FROM last_snapshots WHERE {ITS}"), (session_id, kernel))?;
                return drop_unneeded(db, session_id);
            };
            let sql = format!("SELECT 1 FROM snapshots WHERE {ITS} AND id = ?3");
            db.value::<bool>(&sql, (session_id, kernel, id))?.ok_or_else(|| missing("snapshot", id))?;
            make_last(db, session_id, kernel, id, true, None)
        })
    }

    pub fn hold_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        let sql = "UPDATE snapshots SET holds = holds + 1 WHERE session_id = ?1 AND id = ?2";
        self.write(|db| if db.run(sql, (session_id, id))? == 0 { Err(missing("snapshot", id)) } else { Ok(()) })
    }

    pub fn release_snapshot(&self, session_id: &SessionId, id: &SnapshotId) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE snapshots SET holds = max(holds - 1, 0) WHERE session_id = ?1 AND id = ?2";
            db.run(sql, (session_id, id))?;
            drop_unneeded(db, session_id)
        })
    }

    /// The copy is held once.
    pub fn share_snapshot(
        &self,
        from_session: &SessionId,
        id: &SnapshotId,
        to_session: &SessionId,
    ) -> Result<SnapshotId> {
        let sql = "INSERT INTO snapshots
            (id, session_id, language, revision, lineage, runtime, unsaved, size, saved_at, holds, chunks)
            SELECT ?3, ?4, language, revision, lineage, runtime, unsaved, size, saved_at, 1, chunks
            FROM snapshots WHERE session_id = ?1 AND id = ?2";
        let copy = SnapshotId::generate();
        self.write(|db| match db.run(sql, (from_session, id, &copy, to_session))? {
            0 => Err(missing("snapshot", id)),
            _ => Ok(copy.clone()),
        })
    }

    /// Keeps something about a kernel's variables for the model's next step.
    pub fn add_kernel_news(&self, session_id: &SessionId, kernel: &str, news: &str) -> Result<()> {
        self.write(|db| add_news(db, session_id, kernel, news))
    }

    /// Moves the waiting news into a turn, as the note that `format` makes of it. After a failure it still waits.
    pub fn deliver_kernel_news(
        &self,
        session_id: &SessionId,
        turn_id: &TurnId,
        format: impl Fn(&str) -> String,
    ) -> Result<()> {
        let sql = "SELECT news FROM last_snapshots WHERE session_id = ?1 AND news IS NOT NULL";
        let look = |db: &Connection| db.all(sql, [session_id], |row| Ok(row.get::<_, String>(0)?));
        if self.read(look)?.is_empty() {
            return Ok(());
        }
        self.write(|db| {
            let note = format(&look(db)?.join("\n\n"));
            messages::insert(db, turn_id, &NewMessage::from(Speaker::Note, note))?;
            db.run("UPDATE last_snapshots SET news = NULL WHERE session_id = ?1", [session_id]).map(drop)
        })
    }
}

fn make_last(
    db: &Connection,
    session_id: &SessionId,
    kernel: &str,
    id: &SnapshotId,
    is_asleep: bool,
    since: Option<u64>,
) -> Done<()> {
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
                FROM snapshots WHERE {ITS} AND set_aside_since IS NOT NULL
            ) WHERE age > {SET_ASIDE})"
    );
    db.run(&sql, (session_id, kernel))?;
    drop_unneeded(db, session_id)
}

/// Keeps the last snapshot on offer, unless `successor` holds a later state of the same variables.
fn set_last_aside(db: &Connection, session_id: &SessionId, kernel: &str, successor: &SnapshotId) -> Done<()> {
    let sql = "UPDATE snapshots SET set_aside_since = kernel.since FROM last_snapshots AS kernel
        WHERE id = kernel.snapshot_id AND kernel.session_id = ?1 AND kernel.language = ?2
        AND lineage != (SELECT lineage FROM snapshots AS successor WHERE successor.id = ?3)";
    db.run(sql, (session_id, kernel, successor)).map(drop)
}

fn add_news(db: &Connection, session_id: &SessionId, kernel: &str, news: &str) -> Done<()> {
    let sql = format!(
        "UPDATE last_snapshots SET news = coalesce(news || ' ', '') || ?3
         WHERE {ITS} AND instr(coalesce(news, ''), ?3) = 0"
    );
    db.run(&sql, (session_id, kernel, news)).map(drop)
}

fn clear_unsaved_quit(db: &Connection, session_id: &SessionId, kernel: &str) -> Done<()> {
    db.run(&format!("DELETE FROM unsaved_quits WHERE {ITS}"), (session_id, kernel)).map(drop)
}

fn read_snapshot(row: &Row) -> Done<LastSnapshot> {
    let runtime: String = row.get("runtime")?;
    Ok(LastSnapshot {
        id: row.get("id")?,
        record: Snapshot {
            snapshot_id: row.get("id")?,
            size: row.get("size")?,
            saved_at: row.get("saved_at")?,
            runtime_version: runtime.split(' ').next().unwrap_or_default().to_owned(),
        },
        provenance: Provenance {
            revision: row.get("revision")?,
            lineage: row.get("lineage")?,
            runtime,
            unsaved: row.json("unsaved")?.unwrap_or_default(),
        },
        is_asleep: row.get("is_asleep")?,
        since: row.get("since")?,
        notice: row.get("notice")?,
        wake_failed: row.get("wake_failed")?,
    })
}

fn drop_unneeded(db: &Connection, session_id: &SessionId) -> Done<()> {
    let sql = "DELETE FROM snapshots WHERE session_id = ?1 AND holds = 0 AND set_aside_since IS NULL
        AND id NOT IN (SELECT snapshot_id FROM last_snapshots WHERE session_id = ?1)";
    db.run(sql, [session_id]).map(drop)
}
