//! Flushes commits, and the files that they name, to the disk in the background, so that no cell waits for the disk
//! and a power cut costs at most a second.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io, mem,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

use crate::{Layout, reserve};

/// Changes are gathered for this long. The rest of the second is left for the disk.
const DELAY: Duration = Duration::from_millis(300);
/// With more files than this, it is faster to flush their whole file system.
#[cfg(target_os = "linux")]
const MANY_FILES: usize = 64;
const MOST_THREADS: usize = 8;
const FILES_PER_THREAD: usize = 8;

/// A handle to the thread that flushes. The thread ends when this is dropped.
pub(crate) struct Flusher(Arc<Shared>);

struct Shared {
    layout: Layout,
    pending: Mutex<Pending>,
    has_work: Condvar,
    /// Held during a flush, so that another does not return before that one's work is on the disk.
    flushing: Mutex<()>,
}

#[derive(Default)]
struct Pending {
    is_due: bool,
    is_closed: bool,
    files: BTreeSet<PathBuf>,
    removals: Vec<PathBuf>,
}

impl Flusher {
    pub fn start(layout: Layout) -> io::Result<Self> {
        let shared =
            Arc::new(Shared { layout, pending: Mutex::default(), has_work: Condvar::new(), flushing: Mutex::new(()) });
        let background = shared.clone();
        thread::Builder::new().name("flush".into()).spawn(move || background.run())?;
        Ok(Self(shared))
    }

    /// Schedules a flush of the write-ahead log. Call it after each commit.
    pub fn flush_soon(&self) {
        self.schedule(|_| {});
    }

    /// Schedules a flush of a file in the data folder. Call it after writing the file, and before the commit that names
    /// it.
    pub fn flush_file_soon(&self, path: PathBuf) {
        self.schedule(|pending| pending.files.extend([path]));
    }

    /// Flushes every file under the folder. Links are not followed.
    pub fn flush_folder_soon(&self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => self.flush_folder_soon(&entry.path()),
                Ok(kind) if kind.is_file() => self.flush_file_soon(entry.path()),
                _ => {}
            }
        }
    }

    /// Removes the file once all that was committed so far is on the disk.
    pub fn remove_after_flush(&self, path: PathBuf) {
        self.schedule(|pending| pending.removals.push(path));
    }

    /// Flushes all that is pending. Call it before removing a file that the ledger named until the last commit, since a
    /// power cut could otherwise bring back the record without its file.
    pub fn flush_now(&self) {
        self.0.flush();
    }

    fn schedule(&self, add: impl FnOnce(&mut Pending)) {
        let mut pending = self.0.pending.lock();
        add(&mut pending);
        if !mem::replace(&mut pending.is_due, true) {
            self.0.has_work.notify_one();
        }
    }
}

impl Drop for Flusher {
    fn drop(&mut self) {
        self.0.pending.lock().is_closed = true;
        self.0.has_work.notify_one();
    }
}

impl Shared {
    fn run(&self) {
        loop {
            let mut pending = self.pending.lock();
            self.has_work.wait_while(&mut pending, |pending| !pending.is_due && !pending.is_closed);
            if !pending.is_due {
                return;
            }
            drop(pending);
            thread::sleep(DELAY);
            self.flush();
            if self.pending.lock().is_closed {
                return;
            }
            // The log may have grown, or the disk may have room again.
            reserve::fill(&self.layout);
        }
    }

    /// Only logs a failure, since that must not keep the user from deleting things on a full disk.
    fn flush(&self) {
        if let Err(error) = self.try_flush() {
            tracing::error!(%error, "could not flush the store to the disk");
        }
    }

    /// Flushes the files before the log, so that the ledger on the disk never names a file that is not there.
    fn try_flush(&self) -> io::Result<()> {
        let _flushing = self.flushing.lock();
        let mut pending = self.pending.lock();
        pending.is_due = false;
        let files: Vec<PathBuf> = mem::take(&mut pending.files).into_iter().collect();
        let removals = mem::take(&mut pending.removals);
        drop(pending);

        let flushed_files = self.flush_files(&files);
        // SQLite has its locks on the ledger and on `-shm`, so closing the log here releases none of them.
        flush_file(&self.layout.write_ahead_log())?;
        flushed_files?;
        for path in removals {
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    fn flush_files(&self, files: &[PathBuf]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if files.len() > MANY_FILES {
            return Ok(rustix::fs::syncfs(File::open(self.layout.home())?)?);
        }
        // A file system commits concurrent flushes together. A few files are not worth a thread.
        let flush_all = |share: &[PathBuf]| share.iter().try_for_each(|path| flush_file(path));
        let mut shares = files.chunks(files.len().div_ceil(MOST_THREADS).max(FILES_PER_THREAD));
        let own_share = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || flush_all(share));
            let threads = shares.map(spawn).collect::<io::Result<Vec<_>>>()?;
            flush_all(own_share)?;
            threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| io::Error::other("it panicked"))?)
        })?;
        let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
        let folders: BTreeSet<&Path> = folders.filter(|folder| folder.starts_with(self.layout.home())).collect();
        folders.into_iter().for_each(flush_folder);
        Ok(())
    }
}

/// Flushes a file's data. It is no error if the file has been removed.
pub(crate) fn flush_file(path: &Path) -> io::Result<()> {
    // Windows flushes only a file that is open for writing. Elsewhere, that would look like a change to a watcher.
    match File::options().read(true).write(cfg!(windows)).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        file => file?.sync_data(),
    }
}

/// Flushes a folder's list of names. This does nothing on Windows, which cannot open a folder and does not need to.
pub(crate) fn flush_folder(path: &Path) {
    let _ = File::open(path).and_then(|folder| folder.sync_all());
}
