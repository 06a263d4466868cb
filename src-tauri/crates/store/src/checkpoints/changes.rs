//! What a turn did to files, folders and links, and the changes that would revert it.

use std::collections::BTreeMap;

use assay_protocol::{Result, SessionId, TurnId};
use serde::{Deserialize, Serialize};

use crate::{
    Store,
    sql::{Columns, Json, Queries},
};

/// A table of the root agent's turn `?2` in the session `?1`, and of the turns of the children that worked for it.
const OWN_TURNS: &str = "own (id) AS (SELECT ?2 UNION ALL
    SELECT turns.id FROM agents JOIN turns ON agent_id = agents.id WHERE session_id = ?1 AND root_turn_id = ?2)";

/// A change of a file from one version to another. `None` means that the file does not exist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VersionChange {
    pub path: String,
    pub from: Option<u32>,
    pub to: Option<u32>,
    /// The Unix permissions before and after, where they are known.
    pub from_mode: Option<u32>,
    pub to_mode: Option<u32>,
}

/// Something in the workspace that is not a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DirEntry {
    Folder { mode: Option<u32> },
    Link { target: String },
}

/// A change of a folder or a link. `None` means that there is neither at the path.
#[derive(Debug, Clone)]
pub struct EntryChange {
    pub path: String,
    pub before: Option<DirEntry>,
    pub after: Option<DirEntry>,
}

impl VersionChange {
    pub fn reversed(self) -> Self {
        Self { path: self.path, from: self.to, to: self.from, from_mode: self.to_mode, to_mode: self.from_mode }
    }
}

impl Store {
    /// The changes that revert what the turn and its children are known to have done to files. If somebody else changed
    /// a file in the middle of the turn, it goes back only to that change.
    pub fn moves_back(&self, session_id: &SessionId, turn_id: &TurnId) -> Result<Vec<VersionChange>> {
        self.moves(session_id, turn_id, false)
    }

    /// Like `moves_back`, for the files that the turn may or may not have changed. Sorted by path.
    pub fn unattributed_moves(&self, session_id: &SessionId, turn_id: &TurnId) -> Result<Vec<VersionChange>> {
        let mut moves = self.moves(session_id, turn_id, true)?;
        moves.retain(|step| (step.from, step.from_mode) != (step.to, step.to_mode));
        Ok(moves)
    }

    fn moves(&self, session_id: &SessionId, turn_id: &TurnId, is_unsure: bool) -> Result<Vec<VersionChange>> {
        let sql = format!(
            "WITH {OWN_TURNS},
            last AS (SELECT path, max(key) AS key FROM file_events WHERE turn_id IN own AND action != 'read'
                AND is_unsure <= ?3 GROUP BY path HAVING max(is_unsure) = ?3),
            ends AS (SELECT path, key, (SELECT max(event.key) FROM file_events AS event
                WHERE session_id = ?1 AND event.path = last.path AND event.key < last.key AND action != 'read'
                AND (turn_id IS NULL OR turn_id NOT IN own OR is_unsure > ?3)) AS earlier_key FROM last),
            states AS NOT MATERIALIZED (SELECT event.key, version, coalesce(event.mode, versions.mode) AS mode
                FROM file_events AS event JOIN versions USING (session_id, path, version) WHERE action = 'wrote')
            SELECT path, (SELECT version FROM states WHERE key = ends.key),
                (SELECT version FROM states WHERE key = earlier_key), (SELECT mode FROM states WHERE key = ends.key),
                (SELECT mode FROM states WHERE key = earlier_key) FROM ends ORDER BY path"
        );
        self.read(|db| {
            db.all(&sql, (session_id, turn_id, is_unsure), |row| {
                let (path, from, to, from_mode, to_mode) = row.try_into()?;
                Ok(VersionChange { path, from, to, from_mode, to_mode })
            })
        })
    }

    pub fn record_entry_changes(
        &self,
        session_id: &SessionId,
        turn_id: &TurnId,
        changes: &[EntryChange],
    ) -> Result<()> {
        let sql = "INSERT INTO entry_changes (session_id, turn_id, path, old, new) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.write(|db| {
            for EntryChange { path, before, after } in changes {
                db.run(sql, (session_id, turn_id, path, before.as_ref().map(Json), after.as_ref().map(Json)))?;
            }
            Ok(())
        })
    }

    /// The net change that the turn and its children made to each folder and link, by path.
    pub fn entry_changes(&self, session_id: &SessionId, turn_id: &TurnId) -> Result<Vec<EntryChange>> {
        let sql = format!("WITH {OWN_TURNS} SELECT * FROM entry_changes WHERE turn_id IN own ORDER BY key");
        let steps = self.read(|db| {
            db.all(&sql, (session_id, turn_id), |row| {
                Ok(EntryChange { path: row.get("path")?, before: row.get_json("old")?, after: row.get_json("new")? })
            })
        })?;
        let mut net = BTreeMap::<String, EntryChange>::new();
        for step in steps {
            let after = step.after.clone();
            net.entry(step.path.clone()).or_insert(step).after = after;
        }
        Ok(net.into_values().filter(|change| change.before != change.after).collect())
    }
}
