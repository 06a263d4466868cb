//! Large values, stored once under their hash. Files come and go only inside a write transaction, so that one process
//! never removes a blob that another is about to refer to.

use std::{
    fs,
    io::{self, Write},
};

use rusqlite::{Connection, Row};
use sha2::{Digest, Sha256};

use crate::{
    Store,
    sql::{Done, Queries},
};

const INLINE_BYTES: usize = 16 << 10;

/// Text on its way into a pair of columns. It is hashed before the transaction begins.
pub struct Spilled {
    text: String,
    pub sha256: Option<String>,
}

impl Spilled {
    pub fn new(text: String) -> Self {
        let sha256 = (text.len() > INLINE_BYTES).then(|| format!("{:x}", Sha256::digest(&text)));
        Self { text, sha256 }
    }

    pub fn inline(&self) -> Option<&str> {
        self.sha256.is_none().then_some(&self.text)
    }
}

impl Store {
    pub(crate) fn keep_blob(&self, db: &Connection, value: &Spilled) -> Done<()> {
        let Some(sha256) = &value.sha256 else { return Ok(()) };
        let path = self.layout.blob(sha256);
        if !fs::metadata(&path).is_ok_and(|file| file.len() == value.text.len() as u64) {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(value.text.as_bytes())?;
            draft.persist(&path).map_err(io::Error::from)?;
        }
        db.run("INSERT OR IGNORE INTO blobs (sha256, size) VALUES (?1, ?2)", (sha256, value.text.len()))?;
        Ok(())
    }

    fn blob_text(&self, sha256: &str) -> io::Result<String> {
        fs::read_to_string(self.layout.blob(sha256))
    }

    /// From the pair of columns `NAME` and `NAME_sha256`.
    pub(crate) fn spilled_text(&self, row: &Row, name: &str) -> Done<Option<String>> {
        match row.get::<_, Option<String>>(&*format!("{name}_sha256"))? {
            Some(sha256) => Ok(Some(self.blob_text(&sha256)?)),
            None => Ok(row.get(name)?),
        }
    }

    pub(crate) fn drop_unused_blobs(&self, db: &Connection) -> Done<()> {
        let sql = "DELETE FROM blobs WHERE NOT EXISTS (SELECT 1 FROM cells WHERE outputs_sha256 = sha256)
            AND NOT EXISTS (SELECT 1 FROM host_calls WHERE result_sha256 = sha256)
            AND NOT EXISTS (SELECT 1 FROM versions WHERE copy_sha256 = sha256)
            AND NOT EXISTS (SELECT 1 FROM messages WHERE images_sha256 = sha256)
            AND NOT EXISTS (SELECT 1 FROM model_calls WHERE body_sha256 = sha256) RETURNING sha256";
        for sha256 in db.all(sql, [], |row| Ok(row.get::<_, String>(0)?))? {
            if let Err(error) = fs::remove_file(self.layout.blob(&sha256)) {
                tracing::warn!(%error, sha256, "could not remove a blob");
            }
        }
        Ok(())
    }
}
