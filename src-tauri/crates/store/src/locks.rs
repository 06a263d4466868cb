//! The lock files that the processes on a data folder share. The system releases a lock when its process dies.

use std::{
    fs::{self, File},
    io,
};

use crate::Layout;

/// An open lock file. A lock that is taken on it lasts until this is dropped.
#[derive(Debug)]
pub struct FileLock(pub(crate) File);

impl FileLock {
    /// Opens the lock file of this name, without locking it.
    pub(crate) fn open(layout: &Layout, name: &str) -> io::Result<Self> {
        let path = layout.lock(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        File::options().create(true).truncate(false).write(true).open(path).map(Self)
    }

    /// Takes the lock, waiting until nobody else has it.
    pub(crate) fn exclusive(layout: &Layout, name: &str) -> io::Result<Self> {
        let lock = Self::open(layout, name)?;
        lock.0.lock().map(|()| lock)
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.0.unlock();
    }
}
