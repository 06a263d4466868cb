//! What running the chunks of an R Markdown or Quarto document needs from the store.

use assay_protocol::{Cell, GenerationId, Result, SessionId};

use crate::{
    Store,
    sql::{EnumText, Queries},
};

impl Store {
    /// The text of the notebook's raw cells, in order. A document's YAML header is one of them.
    pub fn raw_cells(&self, session_id: &SessionId) -> Result<Vec<String>> {
        let sql = "SELECT code FROM entries JOIN cells ON cells.id = cell_id
            WHERE entries.session_id = ?1 AND kind = 'raw' ORDER BY position";
        self.read(|db| db.all(sql, [session_id], |row| Ok(row.get("code")?)))
    }

    /// The code of the last cell that ran well in this generation and whose first line is `first_line`.
    pub fn last_code_starting(
        &self,
        session_id: &SessionId,
        generation_id: &GenerationId,
        first_line: &str,
    ) -> Result<Option<String>> {
        let sql = "SELECT code FROM cells WHERE session_id = ?1 AND generation_id = ?2 AND status = 'ok'
            AND substr(code, 1, length(?3)) = ?3 ORDER BY state_revision DESC LIMIT 1";
        self.read(|db| db.value(sql, (session_id, generation_id, first_line)))
    }

    /// Stores the status and the error of a cell that ended without an attempt.
    pub fn end_without_attempt(&self, cell: &Cell) -> Result<()> {
        let sql = "UPDATE cells SET status = ?2, error = ?3 WHERE id = ?1 AND status IS NULL";
        self.write(|db| db.run(sql, (&cell.cell_id, cell.status.map(EnumText), &cell.error)).map(drop))
    }
}
