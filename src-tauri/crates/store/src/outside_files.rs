//! What notebooks and reports held when a session last imported or exported them.

use assay_protocol::{Result, SessionId};

use crate::{Store, sql::Queries};

/// The content of a file outside the workspace, when it was last imported or exported.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutsideFile {
    pub sha256: String,
    /// Whether Assay wrote that content.
    pub is_export: bool,
}

impl Store {
    /// `file` is an absolute path, with its links resolved.
    pub fn outside_file(&self, session_id: &SessionId, file: &str) -> Result<Option<OutsideFile>> {
        let sql = "SELECT sha256, is_export FROM outside_files WHERE session_id = ?1 AND file = ?2";
        self.read(|db| {
            db.first(sql, (session_id, file), |row| Ok(OutsideFile { sha256: row.get(0)?, is_export: row.get(1)? }))
        })
    }

    pub fn set_outside_file(&self, session_id: &SessionId, file: &str, state: &OutsideFile) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO outside_files (session_id, file, sha256, is_export) VALUES (?1, ?2, ?3, ?4)";
        self.write(|db| db.run(sql, (session_id, file, &state.sha256, state.is_export)).map(drop))
    }
}
