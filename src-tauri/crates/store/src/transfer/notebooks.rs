//! A session made from a notebook's cells.

use assay_protocol::{CellId, EntryId, Language, Output, Result, SessionId};
use rusqlite::Connection;

use super::PendingSession;
use crate::{
    NewCell, NewSession, SessionRow, Store,
    blobs::LongText,
    cells,
    error::StoreResult,
    notebook::GAP,
    notebook_files::describe_notebook,
    sql::{Json, Queries},
};

#[derive(Debug, Clone)]
pub struct ImportedCell {
    pub cell: NewCell,
    /// Its id in the notebook that it came from.
    pub label: Option<String>,
    pub outputs: Vec<Output>,
    pub full_output: Option<String>,
    pub tags: Vec<String>,
    pub execution_count: Option<u64>,
    /// All else that the file says of it, as JSON.
    pub extras: Option<String>,
}

/// The id that an entry has in an exported notebook. An imported one carries its old id after its own.
pub fn entry_label(entry_id: &EntryId) -> &str {
    entry_id.split_once('_').map_or(entry_id, |(_, label)| label)
}

impl Store {
    /// Makes a session that holds these cells, with their notebook's language and metadata. The session appears whole, or not at all.
    pub fn create_with_cells(
        &self,
        pending: &PendingSession,
        new: NewSession,
        (language, metadata): (Language, Option<&str>),
        all: Vec<ImportedCell>,
    ) -> Result<SessionRow> {
        let id = pending.session_id();
        self.write(|db| {
            self.insert_session(db, id, &new)?;
            describe_notebook(db, id, language, metadata)?;
            for (number, imported) in (1..).zip(all) {
                self.import_entry(db, id, number * GAP, imported, Some(pending))?;
            }
            Ok(())
        })?;
        self.session(id)
    }

    /// Adds an entry for a cell of a file.
    pub(crate) fn import_entry(
        &self,
        db: &Connection,
        session_id: &SessionId,
        position: i64,
        imported: ImportedCell,
        pending: Option<&PendingSession>,
    ) -> StoreResult<(EntryId, CellId)> {
        let cell_id = cells::insert(db, session_id, imported.cell.clone(), None)?.cell_id;
        let label = imported.label.as_ref();
        let entry_id = label.map_or_else(EntryId::generate, |label| format!("{}_{label}", EntryId::generate()).into());
        let sql =
            "INSERT INTO entries (id, session_id, position, cell_id, tags, extras) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        db.run(sql, (&entry_id, session_id, position, &cell_id, Json(&imported.tags), &imported.extras))?;
        self.import_outputs(db, session_id, &cell_id, &imported, pending)?;
        Ok((entry_id, cell_id))
    }

    /// Gives a new cell the outputs and the number that it has in a file.
    pub(crate) fn import_outputs(
        &self,
        db: &Connection,
        session_id: &SessionId,
        cell_id: &CellId,
        imported: &ImportedCell,
        pending: Option<&PendingSession>,
    ) -> StoreResult<()> {
        if let Some(text) = &imported.full_output {
            let path = self.layout.full_output(session_id, cell_id);
            path.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(path, text)?;
        }
        let outputs = LongText::new(serde_json::to_string(&imported.outputs)?);
        pending.map(|pending| pending.expect_blob(outputs.sha256.as_deref())).transpose()?;
        self.save_blob(db, &outputs)?;
        let sql = "UPDATE cells SET outputs = ?2, outputs_sha256 = ?3, has_full_output = ?4, execution_count = ?5
            WHERE id = ?1";
        // SQLite and JavaScript both hold a number of this size.
        let count = imported.execution_count.filter(|count| u32::try_from(*count).is_ok());
        db.run(sql, (cell_id, outputs.inline(), &outputs.sha256, imported.full_output.is_some(), count)).map(drop)
    }
}
