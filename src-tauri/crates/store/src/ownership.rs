//! The OS file lock that makes one process the owner of a session. The system releases it when that process dies.

use std::{
    fs::{self, File, TryLockError},
    io,
};

use assay_protocol::{Error, Result};

use crate::{Layout, Store, sql::Failure};

#[derive(Debug)]
pub struct SessionLock {
    file: File,
}

impl Drop for SessionLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.file.unlock();
    }
}

impl Store {
    /// Takes the session, and closes whatever its last owner left running.
    pub fn own(&self, session_id: &str) -> Result<SessionLock> {
        // The id names a file, so it must be one that the store made.
        self.session(session_id)?;
        let failed = |error: io::Error| Failure::from(error).explain("lock", &self.layout.database());
        let file = lock_file(&self.layout, session_id).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                return Err(Error::locked(
                    "Another Assay process is working in this session, so it can only be read here. \
                     Stop its kernels there, or quit that process.",
                ));
            }
        }
        let lock = SessionLock { file };
        if self.has_unfinished_work(session_id)? {
            self.recover(session_id)?;
        }
        Ok(lock)
    }
}

pub(crate) fn lock_file(layout: &Layout, name: &str) -> io::Result<File> {
    let path = layout.lock(name);
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).truncate(false).write(true).open(path)
}
