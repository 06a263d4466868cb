//! A session made from a notebook's cells, and what an exported notebook needs besides its cells.

use assay_protocol::{Environment, Language, Output, Result};
use serde_json::Value;

use super::Arrival;
use crate::{
    NewCell, NewSession, SessionRow, Store,
    blobs::Spilled,
    cells, new_id, now,
    sql::{Columns, Queries},
};

/// Leaves room between entries, as the notebook itself does.
const GAP: i64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct ImportedCell {
    pub cell: NewCell,
    /// Its id in the notebook that it came from.
    pub label: Option<String>,
    pub outputs: Vec<Output>,
    pub full_output: Option<String>,
}

#[derive(Debug, Clone)]
pub struct RecordedCall {
    pub tool: String,
    pub arguments: Value,
    pub result: Value,
    pub error: Option<String>,
}

/// The id that an entry has in an exported notebook. An imported one carries its old id after its own.
pub fn entry_label(entry_id: &str) -> &str {
    entry_id.split_once('_').map_or(entry_id, |(_, label)| label)
}

impl Store {
    /// The session appears whole, or not at all.
    pub fn create_with_cells(&self, arrival: &Arrival, new: NewSession, all: Vec<ImportedCell>) -> Result<SessionRow> {
        let id = arrival.session_id();
        self.write(|db| {
            crate::projects::ensure(db, &new.project_id)?;
            db.run(
                "INSERT INTO sessions (id, project_id, name, workspace, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
                (id, &new.project_id, &new.name, new.workspace.as_ref().map(|path| path.to_string_lossy()), now()),
            )?;
            db.run("INSERT INTO agents (id, session_id, created_at) VALUES (?1, ?1, ?2)", (id, now()))?;
            if new.workspace.is_none() {
                std::fs::create_dir_all(self.layout.workspace(id))?;
            }
            for (number, ImportedCell { cell, label, outputs, full_output }) in (1..).zip(all) {
                let cell_id = cells::insert(db, id, cell, None)?.cell_id;
                let entry_id = label.map_or_else(new_id, |label| format!("{}_{label}", new_id()));
                let sql = "INSERT INTO entries (id, session_id, position, cell_id) VALUES (?1, ?2, ?3, ?4)";
                db.run(sql, (entry_id, id, number * GAP, &cell_id))?;
                if let Some(text) = &full_output {
                    let path = self.layout.full_output(id, &cell_id);
                    path.parent().map(std::fs::create_dir_all).transpose()?;
                    std::fs::write(path, text)?;
                }
                let outputs = Spilled::new(serde_json::to_string(&outputs)?);
                arrival.expect_blob(outputs.sha256.as_deref())?;
                self.keep_blob(db, &outputs)?;
                let sql = "UPDATE cells SET outputs = ?2, outputs_sha256 = ?3, has_full_output = ?4 WHERE id = ?1";
                db.run(sql, (cell_id, outputs.inline(), &outputs.sha256, full_output.is_some()))?;
            }
            Ok(())
        })?;
        self.session(id)
    }

    /// The `host` calls that a cell finished, in order.
    pub fn recorded_calls(&self, cell_id: &str) -> Result<Vec<RecordedCall>> {
        let sql = "SELECT * FROM host_calls WHERE cell_id = ?1 AND finished_at IS NOT NULL ORDER BY key";
        self.read(|db| {
            db.all(sql, [cell_id], |row| {
                let result = self.spilled_text(row, "result")?.map(|json| serde_json::from_str(&json)).transpose()?;
                Ok(RecordedCall {
                    tool: row.get("tool")?,
                    arguments: row.json("arguments")?.unwrap_or_default(),
                    result: result.unwrap_or_default(),
                    error: row.get("error")?,
                })
            })
        })
    }

    /// Each kernel that started, oldest first, with its generation's id.
    pub fn environments_used(&self, session_id: &str) -> Result<Vec<(String, Language, Environment)>> {
        let sql = "SELECT * FROM generations WHERE session_id = ?1 AND environment IS NOT NULL ORDER BY created_at";
        self.read(|db| {
            db.all(sql, [session_id], |row| {
                Ok((row.get("id")?, row.word("language")?, row.json("environment")?.unwrap_or_default()))
            })
        })
    }
}
