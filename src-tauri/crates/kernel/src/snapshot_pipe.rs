//! Carries a snapshot between a worker and the app: through a named pipe, or a file where there can be no pipe.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::Duration,
};

use crate::sys;

/// How soon a thread that waits for the worker sees that it is no longer wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Dropping it removes its path.
pub struct SnapshotPipe {
    pub path: PathBuf,
    pub is_pipe: bool,
    /// The worker has answered, or died.
    pub worker_is_done: AtomicBool,
    pub is_abandoned: AtomicBool,
}

/// The app's end of the pipe.
pub struct PipeEnd<'a> {
    snapshot_pipe: &'a SnapshotPipe,
    file: File,
    has_read: bool,
}

impl SnapshotPipe {
    /// Creates the pipe directly in `folder`, because a cell could replace a subfolder with a link.
    pub fn new(folder: &Path) -> Self {
        let path = folder.join(format!(".snapshot-{}", uuid::Uuid::new_v4()));
        Self { is_pipe: sys::make_fifo(&path), path, worker_is_done: false.into(), is_abandoned: false.into() }
    }

    pub fn end(&self, file: File) -> PipeEnd<'_> {
        PipeEnd { snapshot_pipe: self, file, has_read: false }
    }

    /// The file that the worker wrote, unless a link has taken its place.
    pub fn open_written(&self) -> io::Result<File> {
        let file = fs::symlink_metadata(&self.path)?.is_file().then(|| File::open(&self.path)).transpose()?;
        let is_same = |file: &File| -> io::Result<bool> {
            let opened = file.metadata()?;
            let named = fs::symlink_metadata(&self.path)?;
            Ok(named.is_file() && named.len() == opened.len() && named.modified()? == opened.modified()?)
        };
        file.filter(|file| is_same(file).unwrap_or(false)).ok_or_else(|| io::Error::other("its file was replaced"))
    }

    /// Opens the pipe once the worker has opened it for reading. Returns `None` if the worker never does.
    pub fn open_to_write(&self) -> io::Result<Option<File>> {
        if !self.is_pipe {
            return File::create_new(&self.path).map(Some);
        }
        while !self.worker_is_done.load(SeqCst) {
            match sys::open_fifo(&self.path, true) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(Duration::from_millis(2)),
                opened => return opened.map(Some),
            }
        }
        Ok(None)
    }
}

impl Drop for SnapshotPipe {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Read for PipeEnd<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // A worker that has yet to open the pipe would wait for ever for its reader.
            if self.has_read && self.snapshot_pipe.is_abandoned.load(SeqCst) {
                return Err(ErrorKind::ConnectionAborted.into());
            }
            let was_done = self.snapshot_pipe.worker_is_done.load(SeqCst);
            match self.file.read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock && was_done => return Ok(0),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    sys::wait_for_fifo(&self.file, false, POLL_INTERVAL)
                }
                read => {
                    self.has_read = true;
                    return read;
                }
            }
        }
    }
}

impl Write for PipeEnd<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while !self.snapshot_pipe.is_abandoned.load(SeqCst) && !self.snapshot_pipe.worker_is_done.load(SeqCst) {
            match self.file.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    sys::wait_for_fifo(&self.file, true, POLL_INTERVAL)
                }
                written => return written,
            }
        }
        Err(ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
