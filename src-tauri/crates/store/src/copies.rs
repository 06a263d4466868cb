//! Copies files of a workspace into the blobs.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use crate::{Store, blobs::has_content, error::StoreResult, new_id, sql::Queries};

/// A copy of a file that no row refers to yet. Dropping it removes the copy.
pub struct Draft {
    file: TempPath,
    pub sha256: String,
    pub size: u64,
    /// Whether the store had a sound blob of this content when the copy was made.
    is_stored: bool,
}

impl Store {
    /// Copies a file of `size` bytes. The hash is that of the copy, so it holds even if the file is being written to.
    pub fn draft(&self, source: &File, size: u64) -> io::Result<Draft> {
        let path = self.layout.drafts().join(new_id());
        ensure_folder_of(&path)?;
        // Cloning gains nothing for a file that fits in one block.
        let is_cloned = size > 4096 && clone_file(source, &path);
        let file = TempPath::try_from_path(path)?;
        let (sha256, size) = if is_cloned {
            copy_and_hash(File::open(&file)?, io::sink())?
        } else {
            copy_and_hash(source.take(size), File::create_new(&file)?)?
        };
        let blob = self.layout.blob(&sha256);
        let is_stored = blob.exists() && has_content(&blob, File::open(&file)?);
        Ok(Draft { file, sha256, size, is_stored })
    }

    /// The path of the copy with this hash. It must never be written to.
    pub fn copy_path(&self, sha256: &str) -> PathBuf {
        self.layout.blob(sha256)
    }

    /// Moves a copy into the blobs.
    pub(crate) fn save_draft(&self, db: &Connection, draft: Draft) -> StoreResult<()> {
        let path = self.layout.blob(&draft.sha256);
        if !(draft.is_stored && path.exists()) {
            ensure_folder_of(&path)?;
            draft.file.persist(&path).map_err(io::Error::from)?;
        }
        self.flusher.flush_file_soon(path);
        db.run("INSERT OR IGNORE INTO blobs (sha256, size) VALUES (?1, ?2)", (&draft.sha256, draft.size)).map(drop)
    }
}

/// Makes a new file that shares the blocks of `source`. Where the disk cannot, it returns false and leaves nothing.
pub fn clone_file(source: &File, path: &Path) -> bool {
    reflink_copy::reflink_file_to_path(source, path).is_ok()
}

/// Makes the file's folder. It looks first, which is cheaper than a `mkdir` that fails.
fn ensure_folder_of(file: &Path) -> io::Result<()> {
    file.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), fs::create_dir_all)
}

/// Copies all of `from`, and returns the SHA-256 and the size of what was copied.
pub fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<(String, u64)> {
    let mut hasher = Sha256::new();
    let mut size = 0;
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok((format!("{:x}", hasher.finalize()), size)),
            Ok(count) => {
                hasher.update(&buffer[..count]);
                to.write_all(&buffer[..count])?;
                size += count as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
