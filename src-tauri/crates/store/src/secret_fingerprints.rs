//! Fingerprints of secrets, which let a session go on masking one after its file or variable has changed.

use assay_protocol::{Result, SessionId};

use crate::{Store, sql::Queries};

/// A version of a file of which there is a copy.
pub struct KeptVersion {
    pub key: i64,
    pub path: String,
    pub sha256: String,
}

impl Store {
    /// The session's fingerprints, each as JSON.
    pub fn secret_fingerprints(&self, session_id: &SessionId) -> Result<Vec<String>> {
        let sql = "SELECT fingerprint FROM secret_fingerprints WHERE session_id = ?1";
        self.read(|db| db.all(sql, [session_id], |row| Ok(row.get(0)?)))
    }

    pub fn add_secret_fingerprints(&self, session_id: &SessionId, fingerprints: &[String]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO secret_fingerprints (session_id, fingerprint) VALUES (?1, ?2)";
        self.write(|db| {
            fingerprints.iter().try_for_each(|fingerprint| db.run(sql, (session_id, fingerprint)).map(drop))
        })
    }

    /// The versions with a copy that were recorded after the one with this key, oldest first.
    pub fn kept_versions_after(&self, session_id: &SessionId, key: i64) -> Result<Vec<KeptVersion>> {
        let sql = "SELECT key, path, copy_sha256 FROM versions
            WHERE session_id = ?1 AND key > ?2 AND copy_sha256 IS NOT NULL ORDER BY key";
        self.read(|db| {
            db.all(sql, (session_id, key), |row| {
                Ok(KeptVersion { key: row.get(0)?, path: row.get(1)?, sha256: row.get(2)? })
            })
        })
    }
}
