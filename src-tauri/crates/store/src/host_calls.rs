//! The tools that a cell called, stored under that cell.

use assay_protocol::{CellId, Result};
use serde_json::Value;

use crate::{
    Store,
    blobs::LongText,
    now,
    sql::{Columns, Queries},
};

/// A finished `host` call.
#[derive(Debug, Clone)]
pub struct RecordedCall {
    pub tool: String,
    pub arguments: Value,
    pub result: Value,
    pub error: Option<String>,
}

impl Store {
    /// Records the start of a call, and returns the key for `finish_host_call`. A call that is never finished ended
    /// with its cell.
    pub fn begin_host_call(&self, cell_id: &CellId, tool: &str, arguments: &Value) -> Result<i64> {
        self.write(|db| {
            let sql = "INSERT INTO host_calls (cell_id, tool, arguments, started_at) VALUES (?1, ?2, ?3, ?4)";
            db.run(sql, (cell_id, tool, arguments.to_string(), now()))?;
            Ok(db.last_insert_rowid())
        })
    }

    pub fn finish_host_call(&self, key: i64, result: Result<&Value, &String>) -> Result<()> {
        let value = LongText::new(result.map_or_else(|_| "null".to_owned(), Value::to_string));
        self.write(|db| {
            self.save_blob(db, &value)?;
            let sql =
                "UPDATE host_calls SET result = ?2, result_sha256 = ?3, error = ?4, finished_at = ?5 WHERE key = ?1";
            db.run(sql, (key, value.inline(), &value.sha256, result.err(), now())).map(drop)
        })
    }

    /// The `host` calls that a cell finished, in order.
    pub fn recorded_calls(&self, cell_id: &CellId) -> Result<Vec<RecordedCall>> {
        let sql = "SELECT * FROM host_calls WHERE cell_id = ?1 AND finished_at IS NOT NULL ORDER BY key";
        self.read(|db| {
            db.all(sql, [cell_id], |row| {
                let result = self.read_long_text(row, "result")?.map(|json| serde_json::from_str(&json)).transpose()?;
                Ok(RecordedCall {
                    tool: row.get("tool")?,
                    arguments: row.get_json("arguments")?.unwrap_or_default(),
                    result: result.unwrap_or_default(),
                    error: row.get("error")?,
                })
            })
        })
    }
}
