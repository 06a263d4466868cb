//! The entries of undo and redo, and the files that a turn changed.

use assay_protocol::{Result, Turn};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use crate::{
    Store, now,
    sql::{Columns, Json, Queries, missing},
    turns,
};

const IS_UNDONE: &str = "coalesce(undo ->> 'is_undone', 0)";

/// A file goes from one version to another. `None` is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub path: String,
    pub from: Option<u32>,
    pub to: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct UndoEntry {
    pub is_redo: bool,
    pub revision: u64,
    /// `None` if it did not finish.
    pub moves: Option<Vec<Move>>,
    pub created_at: i64,
}

impl Store {
    /// The last turn that has a checkpoint and is not undone.
    pub fn turn_to_undo(&self, session_id: &str) -> Result<Option<Turn>> {
        let sql = format!(
            "SELECT turns.* FROM checkpoints JOIN turns ON turns.id = turn_id
            WHERE session_id = ?1 AND NOT {IS_UNDONE} ORDER BY checkpoints.key DESC LIMIT 1"
        );
        self.read(|db| db.first(&sql, [session_id], |row| turns::turn_row(db, row)))
    }

    /// The turn that was undone last, unless a later one stands.
    pub fn turn_to_redo(&self, session_id: &str) -> Result<Option<Turn>> {
        let sql = format!(
            "SELECT turns.* FROM checkpoints JOIN turns ON turns.id = checkpoints.turn_id
            JOIN undos ON undos.turn_id = turns.id WHERE checkpoints.session_id = ?1 AND {IS_UNDONE}
            AND checkpoints.key > (SELECT coalesce(max(checkpoints.key), 0) FROM checkpoints
                JOIN turns ON turns.id = turn_id WHERE session_id = ?1 AND NOT {IS_UNDONE})
            ORDER BY undos.key DESC LIMIT 1"
        );
        self.read(|db| db.first(&sql, [session_id], |row| turns::turn_row(db, row)))
    }

    /// Newest first.
    pub fn undo_entries(&self, turn_id: &str) -> Result<Vec<UndoEntry>> {
        let entry = |row: &Row| {
            Ok(UndoEntry {
                is_redo: row.get("is_redo")?,
                revision: row.get("revision")?,
                moves: row.json("moves")?,
                created_at: row.get("created_at")?,
            })
        };
        self.read(|db| db.all("SELECT * FROM undos WHERE turn_id = ?1 ORDER BY key DESC", [turn_id], entry))
    }

    pub fn has_undo_between(&self, session_id: &str, start: i64, end: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM undos WHERE session_id = ?1 AND created_at > ?2 AND created_at <= ?3";
        self.read(|db| Ok(db.value(sql, (session_id, start, end))?.unwrap_or(false)))
    }

    /// What takes back the changes of the turn and its children. If somebody else changed a file in the middle of the
    /// turn, it goes back only to that change.
    pub fn moves_back(&self, session_id: &str, turn_id: &str) -> Result<Vec<Move>> {
        let sql = "WITH own (id) AS (SELECT ?2 UNION ALL SELECT turns.id FROM agents JOIN turns ON agent_id = agents.id
                WHERE session_id = ?1 AND root_turn_id = ?2),
            last AS (SELECT path, max(key) AS key, iif(action = 'wrote', version, NULL) AS version FROM file_events
                WHERE turn_id IN own AND action != 'read' GROUP BY path)
            SELECT path, version, (SELECT iif(action = 'wrote', event.version, NULL) FROM file_events AS event
                WHERE session_id = ?1 AND event.path = last.path AND event.key < last.key AND action != 'read'
                AND (turn_id IS NULL OR turn_id NOT IN own) ORDER BY event.key DESC LIMIT 1) FROM last";
        let read = |row: &Row| Ok(Move { path: row.get(0)?, from: row.get(1)?, to: row.get(2)? });
        self.read(|db| db.all(sql, [session_id, turn_id], read))
    }

    /// Returns the entry's key. Until it is finished, the turn says that it is not.
    pub fn begin_undo(&self, session_id: &str, turn_id: &str, is_redo: bool, revision: u64) -> Result<i64> {
        let verb = if is_redo { "redo" } else { "undo" };
        let notes = [format!("The last {verb} did not finish. Ask for the {verb} again to finish it.")];
        self.write(|db| {
            let sql = "UPDATE turns SET undo = json_set(undo, '$.notes', json(?2)) WHERE id = ?1";
            db.run(sql, (turn_id, Json(&notes)))?;
            let sql =
                "INSERT INTO undos (session_id, turn_id, is_redo, revision, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
            db.run(sql, (session_id, turn_id, is_redo, revision, now()))?;
            Ok(db.last_insert_rowid())
        })
    }

    /// The model's note is stored with it, under the last turn.
    pub fn finish_undo(&self, key: i64, moves: &[Move], notes: &[String], for_model: &str) -> Result<Turn> {
        self.write(|db| {
            let sql = "UPDATE undos SET moves = ?2 WHERE key = ?1 RETURNING session_id, turn_id, is_redo";
            let entry = db.first(sql, (key, Json(moves)), |row| Ok(<(String, String, bool)>::try_from(row)?))?;
            let (session_id, turn_id, is_redo) = entry.ok_or_else(|| missing("undo", &key.to_string()))?;
            let sql =
                "UPDATE turns SET undo = json_set(undo, '$.is_undone', json(?2), '$.notes', json(?3)) WHERE id = ?1";
            db.run(sql, (&turn_id, Json(!is_redo), Json(notes)))?;
            let sql = "SELECT id FROM turns WHERE agent_id = ?1 ORDER BY key DESC LIMIT 1";
            let last: String = db.value(sql, [&session_id])?.unwrap_or_else(|| turn_id.clone());
            crate::messages::insert(db, &last, &crate::NewMessage::from(crate::Speaker::Note, for_model))?;
            turns::find(db, &turn_id)
        })
    }
}
