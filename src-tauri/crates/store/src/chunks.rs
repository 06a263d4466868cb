//! The data of snapshots. It is cut into chunks at points that depend on the content, and each chunk is a file named by
//! its hash, so that snapshots share what did not change.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{Error, Result, SnapshotId};
use fastcdc::v2020::FastCDC;
use parking_lot::Mutex;

use crate::{
    FileLock, Store,
    error::{StoreError, not_found},
    flush::flush_folder,
    layout::entries,
    sql::{Json, Queries},
};

/// No cut is looked for in a chunk's first mebibyte, so most bytes are not scanned.
const MIN_CHUNK_BYTES: usize = 1 << 20;
const MAX_CHUNK_BYTES: usize = 3 << 20;
const BUFFER_BYTES: usize = 16 << 20;
const WAITING_CHUNKS: usize = 4;
const UNSYNCED_FILES: usize = 32;

/// Lets only one thread of this process sweep at a time.
static SWEEPS: Mutex<()> = Mutex::new(());

/// A stream that has been written as chunks. Until this is dropped, no process removes unused chunks.
pub struct Chunks {
    pub(crate) names: Vec<String>,
    pub(crate) size: u64,
    _lock: FileLock,
}

impl Store {
    /// Writes all of `source` as chunks, and counts the bytes in `done`.
    pub fn write_chunks(&self, source: &mut dyn Read, done: &AtomicU64) -> Result<Chunks> {
        let folder = self.layout.snapshots();
        let mut write = || -> io::Result<Chunks> {
            let lock = self.chunks_lock()?;
            lock.0.lock_shared()?;
            fs::create_dir_all(&folder)?;
            let (cuts, waiting) = mpsc::sync_channel(WAITING_CHUNKS);
            let (names, size) = thread::scope(|scope| {
                let writing =
                    thread::Builder::new().spawn_scoped(scope, || write_all_chunks(&folder, waiting, done))?;
                let read = cut(source, |chunk| cuts.send(chunk.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe.into()));
                drop(cuts);
                let kept = writing.join().map_err(|_| io::Error::other("it could not be written"))??;
                read.map(|()| kept)
            })?;
            folder.ancestors().take(2).for_each(flush_folder);
            Ok(Chunks { names, size, _lock: lock })
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::ConnectionAborted => Error::unavailable("The save was given up."),
            _ => StoreError::from(error).explain("save to", &folder),
        })
    }

    /// Writes a snapshot's data to `sink`, checking each chunk's hash first. A sink that closes early is not an error.
    pub fn read_chunks(&self, snapshot_id: &SnapshotId, sink: &mut dyn Write, done: &AtomicU64) -> Result<()> {
        let Json(names): Json<Vec<String>> = self.read(|db| {
            let names = db.value("SELECT chunks FROM snapshots WHERE id = ?1", [snapshot_id])?;
            names.ok_or_else(|| not_found("snapshot", snapshot_id))
        })?;
        let mut chunk = Vec::with_capacity(MAX_CHUNK_BYTES);
        for name in names {
            let path = self.layout.snapshots().join(&name);
            let damaged = |cause| Error::invalid(format!("The snapshot is damaged: \"{}\" {cause}.", path.display()));
            chunk.clear();
            let read = File::open(&path).and_then(|file| file.take(MAX_CHUNK_BYTES as u64).read_to_end(&mut chunk));
            read.map_err(|error| damaged(format!("cannot be read ({error})")))?;
            if blake3::hash(&chunk).to_hex().as_str() != name {
                return Err(damaged("has changed".to_owned()));
            }
            match sink.write_all(&chunk) {
                Ok(()) => done.fetch_add(chunk.len() as u64, Ordering::Relaxed),
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                Err(error) => return Err(Error::unavailable(format!("The snapshot was not handed over: {error}."))),
            };
        }
        Ok(())
    }

    /// Removes the chunks that no snapshot uses. It does nothing during a save, since each save ends with a sweep.
    pub fn sweep_chunks(&self) -> Result<()> {
        if !self.layout.snapshots().exists() {
            return Ok(());
        }
        // Wait for a sweep that is under way: it may have listed the snapshots before the caller's change.
        let _sweeping = SWEEPS.lock();
        let Some(_lock) = self.chunks_lock().ok().filter(|lock| lock.0.try_lock().is_ok()) else { return Ok(()) };
        let unused = self.unused_chunks()?;
        if !unused.is_empty() {
            self.flusher.flush_now();
        }
        for path in unused {
            if let Err(error) = fs::remove_file(path) {
                tracing::warn!(%error, "could not remove a part of a snapshot");
            }
        }
        Ok(())
    }

    pub(crate) fn unused_chunks(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT DISTINCT value FROM snapshots, json_each(chunks)";
        let used: HashSet<String> = self.read(|db| db.all(sql, [], |row| Ok(row.get(0)?)))?.into_iter().collect();
        let is_used =
            |path: &PathBuf| path.file_name().and_then(|name| name.to_str()).is_some_and(|name| used.contains(name));
        Ok(entries(&self.layout.snapshots()).filter(|path| !is_used(path)).collect())
    }

    fn chunks_lock(&self) -> io::Result<FileLock> {
        FileLock::open(&self.layout, "snapshots")
    }
}

/// Cuts `source` into chunks, and passes each to `take`.
fn cut(source: &mut dyn Read, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut window = vec![0; BUFFER_BYTES];
    let mut start = 0;
    let mut end = 0;
    loop {
        if start + MAX_CHUNK_BYTES > BUFFER_BYTES {
            window.copy_within(start..end, 0);
            end -= start;
            start = 0;
        }
        let read = source.read(&mut window[end..])?;
        end += read;
        while end - start >= MAX_CHUNK_BYTES || (read == 0 && start < end) {
            let rest = &window[start..end];
            let (_, length) =
                FastCDC::new(rest, MIN_CHUNK_BYTES as _, MIN_CHUNK_BYTES as _, MAX_CHUNK_BYTES as _).cut(0, rest.len());
            take(&rest[..length])?;
            start += length;
        }
        if read == 0 {
            return Ok(());
        }
    }
}

/// Writes the chunks, and returns their names and their total size. Reading, writing and flushing each have a thread,
/// so that they overlap.
fn write_all_chunks(
    folder: &Path,
    chunks: mpsc::Receiver<Vec<u8>>,
    done: &AtomicU64,
) -> io::Result<(Vec<String>, u64)> {
    let (written, unsynced) = mpsc::sync_channel::<File>(UNSYNCED_FILES);
    let syncing = thread::Builder::new().spawn(|| unsynced.into_iter().try_for_each(|file| file.sync_data()))?;
    let mut names = Vec::new();
    let mut size = 0;
    for chunk in chunks {
        let name = blake3::hash(&chunk).to_hex().to_string();
        if written.send(write_chunk(folder, &name, &chunk)?).is_err() {
            break;
        }
        names.push(name);
        size += chunk.len() as u64;
        done.store(size, Ordering::Relaxed);
    }
    drop(written);
    syncing.join().map_err(|_| io::Error::other("it could not be flushed"))??;
    Ok((names, size))
}

/// Writes one chunk. An existing file is compared first, so that a new snapshot does not inherit an old one's damage.
fn write_chunk(folder: &Path, name: &str, chunk: &[u8]) -> io::Result<File> {
    let path = folder.join(name);
    if !fs::read(&path).is_ok_and(|present| present == chunk) {
        assay_atomic::write(&path, FileKind::Private, Durability::Unsynced, |file| file.write_all(chunk))?;
    }
    File::options().write(true).open(path)
}
