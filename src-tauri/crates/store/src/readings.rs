//! The user's corrections to how a table is read.

use assay_protocol::{Reading, Result, SessionId};
use serde_json::json;

use crate::{Store, sql::Queries};

impl Store {
    /// Stores a correction. An empty one removes it, so that the format is guessed again.
    pub fn set_reading(&self, session_id: &SessionId, path: &str, reading: &Reading) -> Result<()> {
        self.write(|db| {
            if *reading == Reading::default() {
                return db
                    .run("DELETE FROM readings WHERE session_id = ?1 AND path = ?2", (session_id, path))
                    .map(drop);
            }
            let sql = "INSERT OR REPLACE INTO readings (session_id, path, reading) VALUES (?1, ?2, ?3)";
            db.run(sql, [session_id, path, &json!(reading).to_string()]).map(drop)
        })
    }

    /// The session's corrections, by path.
    pub fn readings(&self, session_id: &SessionId) -> Result<std::collections::BTreeMap<String, Reading>> {
        let sql = "SELECT path, reading FROM readings WHERE session_id = ?1";
        let rows: Vec<(String, String)> =
            self.read(|db| db.all(sql, [session_id], |row| Ok((row.get(0)?, row.get(1)?))))?;
        Ok(rows.into_iter().map(|(path, text)| (path, serde_json::from_str(&text).unwrap_or_default())).collect())
    }
}
