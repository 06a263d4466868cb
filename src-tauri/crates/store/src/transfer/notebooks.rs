//! A session made from a notebook's cells.

use assay_protocol::{EntryId, Output, Result};

use super::PendingSession;
use crate::{NewCell, NewSession, SessionRow, Store, blobs::LongText, cells, notebook::GAP, sql::Queries};

#[derive(Debug, Clone)]
pub struct ImportedCell {
    pub cell: NewCell,
    /// Its id in the notebook that it came from.
    pub label: Option<String>,
    pub outputs: Vec<Output>,
    pub full_output: Option<String>,
}

/// The id that an entry has in an exported notebook. An imported one carries its old id after its own.
pub fn entry_label(entry_id: &EntryId) -> &str {
    entry_id.split_once('_').map_or(entry_id, |(_, label)| label)
}

impl Store {
    /// Makes a session that holds these cells. The session appears whole, or not at all.
    pub fn create_with_cells(
        &self,
        pending: &PendingSession,
        new: NewSession,
        all: Vec<ImportedCell>,
    ) -> Result<SessionRow> {
        let id = pending.session_id();
        self.write(|db| {
            self.insert_session(db, id, &new)?;
            for (number, ImportedCell { cell, label, outputs, full_output }) in (1..).zip(all) {
                let cell_id = cells::insert(db, id, cell, None)?.cell_id;
                let entry_id =
                    label.map_or_else(EntryId::generate, |label| format!("{}_{label}", EntryId::generate()).into());
                let sql = "INSERT INTO entries (id, session_id, position, cell_id) VALUES (?1, ?2, ?3, ?4)";
                db.run(sql, (entry_id, id, number * GAP, &cell_id))?;
                if let Some(text) = &full_output {
                    let path = self.layout.full_output(id, &cell_id);
                    path.parent().map(std::fs::create_dir_all).transpose()?;
                    std::fs::write(path, text)?;
                }
                let outputs = LongText::new(serde_json::to_string(&outputs)?);
                pending.expect_blob(outputs.sha256.as_deref())?;
                self.save_blob(db, &outputs)?;
                let sql = "UPDATE cells SET outputs = ?2, outputs_sha256 = ?3, has_full_output = ?4 WHERE id = ?1";
                db.run(sql, (cell_id, outputs.inline(), &outputs.sha256, full_output.is_some()))?;
            }
            Ok(())
        })?;
        self.session(id)
    }
}
