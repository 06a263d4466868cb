//! Windows has no named pipes among its files, so snapshots pass through a plain file.

use std::{fs::File, io, path::Path, time::Duration};

pub fn make_fifo(_: &Path) -> bool {
    false
}

pub fn open_fifo(_: &Path, _to_write: bool) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn wait_for_fifo(_: &File, _to_write: bool, _limit: Duration) {}
