//! The record of each undo and redo, and the cells that are undone.

use assay_protocol::{CellId, Result, SessionId, Turn, TurnId};
use rusqlite::Row;

use super::VersionChange;
use crate::{
    Store,
    error::not_found,
    now,
    sql::{Columns, Json, Queries},
    turns,
};

const IS_UNDONE: &str = "coalesce(undo ->> 'is_undone', 0)";

/// One undo or redo of a turn.
#[derive(Debug, Clone)]
pub struct UndoEntry {
    pub key: i64,
    pub is_redo: bool,
    pub revision: u64,
    /// What it did to files. `None` if it did not finish.
    pub moves: Option<Vec<VersionChange>>,
    pub created_at: i64,
}

impl Store {
    /// The last turn that has a checkpoint and is not undone.
    pub fn turn_to_undo(&self, session_id: &SessionId) -> Result<Option<Turn>> {
        let sql = format!(
            "SELECT turns.* FROM checkpoints JOIN turns ON turns.id = turn_id
            WHERE session_id = ?1 AND NOT {IS_UNDONE} ORDER BY checkpoints.key DESC LIMIT 1"
        );
        self.read(|db| db.first(&sql, [session_id], |row| turns::turn_row(db, row)))
    }

    /// The turn that was undone last. `None` if a later turn has run and is not undone.
    pub fn turn_to_redo(&self, session_id: &SessionId) -> Result<Option<Turn>> {
        let sql = format!(
            "SELECT turns.* FROM checkpoints JOIN turns ON turns.id = checkpoints.turn_id
            JOIN undos ON undos.turn_id = turns.id WHERE checkpoints.session_id = ?1 AND {IS_UNDONE}
            AND checkpoints.key > (SELECT coalesce(max(checkpoints.key), 0) FROM checkpoints
                JOIN turns ON turns.id = turn_id WHERE session_id = ?1 AND NOT {IS_UNDONE})
            ORDER BY undos.key DESC LIMIT 1"
        );
        self.read(|db| db.first(&sql, [session_id], |row| turns::turn_row(db, row)))
    }

    /// The undos and redos of a turn, newest first.
    pub fn undo_entries(&self, turn_id: &TurnId) -> Result<Vec<UndoEntry>> {
        let entry = |row: &Row| {
            Ok(UndoEntry {
                key: row.get("key")?,
                is_redo: row.get("is_redo")?,
                revision: row.get("revision")?,
                moves: row.get_json("moves")?,
                created_at: row.get("created_at")?,
            })
        };
        self.read(|db| db.all("SELECT * FROM undos WHERE turn_id = ?1 ORDER BY key DESC", [turn_id], entry))
    }

    pub fn has_undo_between(&self, session_id: &SessionId, start: i64, end: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM undos WHERE session_id = ?1 AND created_at > ?2 AND created_at <= ?3";
        self.read(|db| Ok(db.value(sql, (session_id, start, end))?.unwrap_or(false)))
    }

    /// The cells of undone turns, and the runs of the same code that took their place in the notebook before the undo.
    pub fn undone_cells(&self, session_id: &SessionId) -> Result<Vec<CellId>> {
        let sql = format!(
            "WITH RECURSIVE undone (id, code, undone_at) AS (
                SELECT cells.id, code, (SELECT max(created_at) FROM undos WHERE undos.turn_id = turns.id)
                FROM turns JOIN cells ON cells.turn_id = turns.id WHERE agent_id = ?1 AND {IS_UNDONE}
                UNION SELECT cells.id, cells.code, undone_at FROM undone JOIN cells ON replaces = undone.id
                WHERE cells.code = undone.code AND created_at < undone_at)
            SELECT id FROM undone"
        );
        self.read(|db| db.all(&sql, [session_id], |row| Ok(row.get(0)?)))
    }

    /// Records the start of an undo or a redo, and returns the key for `finish_undo`. Until then, the turn has a note
    /// that it did not finish.
    pub fn begin_undo(&self, session_id: &SessionId, turn_id: &TurnId, is_redo: bool, revision: u64) -> Result<i64> {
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

    /// Records the end of an undo or a redo, and stores `for_model` as a note under the last turn. `unattributed` are
    /// the files that were left alone because their author is not known. A second call replaces what the first
    /// recorded.
    pub fn finish_undo(
        &self,
        key: i64,
        moves: &[VersionChange],
        notes: &[String],
        unattributed: &[String],
        for_model: &str,
    ) -> Result<Turn> {
        self.write(|db| {
            let sql = "UPDATE undos SET moves = ?2 WHERE key = ?1 RETURNING session_id, turn_id, is_redo";
            let entry = db.first(sql, (key, Json(moves)), |row| Ok(<(SessionId, TurnId, bool)>::try_from(row)?))?;
            let (session_id, turn_id, is_redo) = entry.ok_or_else(|| not_found("undo", &key.to_string()))?;
            let sql = "UPDATE turns SET undo = json_set(undo, '$.is_undone', json(?2), '$.notes', json(?3),
                '$.unattributed', json(?4)) WHERE id = ?1";
            db.run(sql, (&turn_id, Json(!is_redo), Json(notes), Json(unattributed)))?;
            let sql = "SELECT id FROM turns WHERE agent_id = ?1 ORDER BY key DESC LIMIT 1";
            let last: TurnId = db.value(sql, [&session_id])?.unwrap_or_else(|| turn_id.clone());
            crate::messages::insert(db, &last, &crate::NewMessage::from(crate::Speaker::Note, for_model))?;
            turns::find(db, &turn_id)
        })
    }
}
