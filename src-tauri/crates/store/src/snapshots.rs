//! Snapshots of kernels' variables, and the one that each kernel sleeps in or can go back to.

use assay_protocol::{Language, Result, Snapshot};
use rusqlite::Connection;

pub use crate::chunks::Chunks;
use crate::{
    Store, new_id, now,
    sql::{Columns, Done, Json, Queries, Word, missing},
};

const ITS: &str = "session_id = ?1 AND language = ?2";

/// Where a snapshot's variables came from.
#[derive(Debug, Clone)]
pub struct Provenance {
    /// Of the last attempt that made them.
    pub revision: Option<u64>,
    /// The first generation that had them.
    pub lineage: String,
    pub runtime: String,
    pub unsaved: Vec<String>,
}

/// A kernel's last snapshot.
#[derive(Debug, Clone)]
pub struct LastSnapshot {
    pub id: String,
    pub record: Snapshot,
    pub provenance: Provenance,
    /// Otherwise the kernel may have moved on from it.
    pub is_asleep: bool,
    /// Attempts after this revision ran after it.
    pub since: u64,
    pub notice: Option<String>,
}

impl Store {
    /// It becomes the kernel's last, which is still awake.
    pub fn add_snapshot(&self, session_id: &str, language: Language, of: &Provenance, data: Chunks) -> Result<String> {
        let id = new_id();
        self.write(|db| {
            db.run(
                "INSERT INTO snapshots (id, session_id, language, revision, lineage, runtime, unsaved, size, saved_at,
                 chunks) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
                (
                    &id,
                    session_id,
                    Word(language),
                    of.revision,
                    &of.lineage,
                    &of.runtime,
                    Json(&of.unsaved),
                    data.size,
                    now(),
                    Json(&data.names),
                ),
            )?;
            make_last(db, session_id, language, &id, false, of.revision)
        })?;
        Ok(id)
    }

    pub fn last_snapshot(&self, session_id: &str, language: Language) -> Result<Option<LastSnapshot>> {
        let sql = "SELECT id, size, saved_at, revision, lineage, runtime, unsaved, is_asleep, since, notice
            FROM last_snapshots AS kernel JOIN snapshots ON id = snapshot_id
            WHERE kernel.session_id = ?1 AND kernel.language = ?2";
        self.read(|db| {
            db.first(sql, (session_id, Word(language)), |row| {
                Ok(LastSnapshot {
                    id: row.get("id")?,
                    record: Snapshot { size: row.get("size")?, saved_at: row.get("saved_at")? },
                    provenance: Provenance {
                        revision: row.get("revision")?,
                        lineage: row.get("lineage")?,
                        runtime: row.get("runtime")?,
                        unsaved: row.json("unsaved")?.unwrap_or_default(),
                    },
                    is_asleep: row.get("is_asleep")?,
                    since: row.get("since")?,
                    notice: row.get("notice")?,
                })
            })
        })
    }

    pub fn set_asleep(&self, session_id: &str, language: Language, is_asleep: bool, why: Option<&str>) -> Result<()> {
        let sql = format!("UPDATE last_snapshots SET is_asleep = ?3, notice = ?4 WHERE {ITS}");
        self.write(|db| db.run(&sql, (session_id, Word(language), is_asleep, why)).map(drop))
    }

    /// Leaves the kernel asleep in one of the session's snapshots, or with none.
    pub fn sleep_in(&self, session_id: &str, language: Language, snapshot_id: Option<&str>) -> Result<()> {
        self.write(|db| {
            let Some(id) = snapshot_id else {
                db.run(&format!("DELETE FROM last_snapshots WHERE {ITS}"), (session_id, Word(language)))?;
                return drop_unneeded(db, session_id);
            };
            let sql = format!("SELECT 1 FROM snapshots WHERE {ITS} AND id = ?3");
            db.value::<bool>(&sql, (session_id, Word(language), id))?.ok_or_else(|| missing("snapshot", id))?;
            make_last(db, session_id, language, id, true, None)
        })
    }

    pub fn hold_snapshot(&self, session_id: &str, id: &str) -> Result<()> {
        let sql = "UPDATE snapshots SET holds = holds + 1 WHERE session_id = ?1 AND id = ?2";
        self.write(|db| if db.run(sql, (session_id, id))? == 0 { Err(missing("snapshot", id)) } else { Ok(()) })
    }

    pub fn release_snapshot(&self, session_id: &str, id: &str) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE snapshots SET holds = max(holds - 1, 0) WHERE session_id = ?1 AND id = ?2";
            db.run(sql, (session_id, id))?;
            drop_unneeded(db, session_id)
        })
    }

    /// The copy is held once.
    pub fn share_snapshot(&self, from_session: &str, id: &str, to_session: &str) -> Result<String> {
        let sql = "INSERT INTO snapshots
            SELECT ?3, ?4, language, revision, lineage, runtime, unsaved, size, saved_at, 1, chunks
            FROM snapshots WHERE session_id = ?1 AND id = ?2";
        let copy = new_id();
        self.write(|db| match db.run(sql, (from_session, id, &copy, to_session))? {
            0 => Err(missing("snapshot", id)),
            _ => Ok(copy.clone()),
        })
    }

    /// Keeps something about a kernel's variables for the model's next step.
    pub fn add_kernel_news(&self, session_id: &str, language: Language, news: &str) -> Result<()> {
        let sql = format!(
            "UPDATE last_snapshots SET news = coalesce(news || ' ', '') || ?3
             WHERE {ITS} AND instr(coalesce(news, ''), ?3) = 0"
        );
        self.write(|db| db.run(&sql, (session_id, Word(language), news)).map(drop))
    }

    pub fn take_kernel_news(&self, session_id: &str) -> Result<Vec<String>> {
        let sql = "SELECT news FROM last_snapshots WHERE session_id = ?1 AND news IS NOT NULL";
        let look = |db: &Connection| db.all(sql, [session_id], |row| Ok(row.get::<_, String>(0)?));
        if self.read(look)?.is_empty() {
            return Ok(Vec::new());
        }
        self.write(|db| {
            let news = look(db)?;
            db.run("UPDATE last_snapshots SET news = NULL WHERE session_id = ?1", [session_id])?;
            Ok(news)
        })
    }
}

fn make_last(
    db: &Connection,
    session_id: &str,
    language: Language,
    id: &str,
    is_asleep: bool,
    since: Option<u64>,
) -> Done<()> {
    db.run(
        "INSERT INTO last_snapshots (session_id, language, snapshot_id, is_asleep, since)
         VALUES (?1, ?2, ?3, ?4, coalesce(?5, (SELECT max(state_revision) FROM attempts WHERE session_id = ?1), 0))
         ON CONFLICT (session_id, language)
         DO UPDATE SET snapshot_id = ?3, is_asleep = ?4, since = excluded.since, notice = NULL",
        (session_id, Word(language), id, is_asleep, since),
    )?;
    drop_unneeded(db, session_id)
}

fn drop_unneeded(db: &Connection, session_id: &str) -> Done<()> {
    let sql = "DELETE FROM snapshots WHERE session_id = ?1 AND holds = 0
        AND id NOT IN (SELECT snapshot_id FROM last_snapshots WHERE session_id = ?1)";
    db.run(sql, [session_id]).map(drop)
}
