//! The files that cells and tools deleted, and that have not come back.

use assay_protocol::{CellId, Deletion, Result, SessionId, TurnId};

use crate::{Store, checkpoints::VersionChange, sql::Queries};

const LISTED_PATHS: usize = 100;

/// Selects the deletions that are the last event of their file. It leaves out a file that its cell only renamed.
const MISSING_FILES: &str = "WITH gone AS MATERIALIZED (
        SELECT event.key, path, version, hash, event.cell_id, event.call_id,
            coalesce(event.mode, versions.mode) AS mode, coalesce(root_turn_id, event.turn_id) AS turn_id
        FROM file_events AS event JOIN versions USING (session_id, path, version)
        LEFT JOIN turns ON turns.id = event.turn_id LEFT JOIN agents ON agents.id = agent_id
        WHERE event.session_id = ?1 AND action = 'deleted' AND event.source IN ('cell', 'tool')
        AND path NOT GLOB '*-wal' AND path NOT GLOB '*-shm' AND path NOT GLOB '*-journal'
        AND NOT EXISTS (SELECT 1 FROM file_events AS later WHERE later.session_id = ?1 AND later.path = event.path
            AND later.version >= event.version AND later.key > event.key)),
    written AS MATERIALIZED (
        SELECT event.cell_id || hash AS content FROM file_events AS event
            JOIN versions USING (session_id, path, version)
        WHERE event.cell_id IN (SELECT cell_id FROM gone) AND action = 'wrote' AND size > 0 AND hash IS NOT NULL)
    SELECT * FROM gone WHERE coalesce(cell_id || hash, '') NOT IN written";

impl Store {
    /// The missing files, grouped by the cell or tool call that deleted them, oldest first.
    pub fn deletions(&self, session_id: &SessionId) -> Result<Vec<Deletion>> {
        let sql = format!(
            "SELECT cell_id, turn_id, json_group_array(path ORDER BY path) FROM ({MISSING_FILES})
            GROUP BY cell_id, call_id ORDER BY min(key)"
        );
        self.read(|db| {
            db.all(&sql, [session_id], |row| {
                let mut paths: Vec<String> = serde_json::from_str(&row.get::<_, String>(2)?)?;
                let count = paths.len() as u32;
                paths.truncate(LISTED_PATHS);
                Ok(Deletion { cell_id: row.get(0)?, turn_id: row.get(1)?, count, paths })
            })
        })
    }

    /// The changes that bring back the files that this cell, or this turn and its children, deleted.
    pub fn moves_to_restore(
        &self,
        session_id: &SessionId,
        cell_id: Option<&CellId>,
        turn_id: Option<&TurnId>,
    ) -> Result<Vec<VersionChange>> {
        let sql = format!("SELECT path, version, mode FROM ({MISSING_FILES}) WHERE cell_id = ?2 OR turn_id = ?3");
        self.read(|db| {
            db.all(&sql, (session_id, cell_id, turn_id), |row| {
                Ok(VersionChange {
                    path: row.get(0)?,
                    from: None,
                    from_mode: None,
                    to: row.get(1)?,
                    to_mode: row.get(2)?,
                })
            })
        })
    }
}
