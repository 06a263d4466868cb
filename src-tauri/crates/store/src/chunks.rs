//! The data of snapshots: files named by their hash, cut where the content says, so that what is unchanged is shared.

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

use assay_protocol::{Error, Result, SnapshotId};
use fastcdc::v2020::FastCDC;
use parking_lot::Mutex;

use crate::{
    FileLock, Store,
    flush::flush_folder,
    layout::entries,
    sql::{Failure, Json, Queries, missing},
};

/// No cut is looked for in a chunk's first mebibyte, so most bytes are not scanned.
const SMALLEST: usize = 1 << 20;
const LARGEST: usize = 3 << 20;
const WINDOW: usize = 16 << 20;
const WAITING_CHUNKS: usize = 4;
const UNSYNCED_FILES: usize = 32;

static SWEEPS: Mutex<()> = Mutex::new(());

/// A stream on disk. Until it is dropped, no process sweeps.
pub struct Chunks {
    pub(crate) names: Vec<String>,
    pub(crate) size: u64,
    _lock: FileLock,
}

impl Store {
    /// Reads `source` to its end, and counts its bytes in `done`.
    pub fn write_chunks(&self, source: &mut dyn Read, done: &AtomicU64) -> Result<Chunks> {
        let folder = self.layout.snapshots();
        let mut write = || -> io::Result<Chunks> {
            let lock = self.chunks_lock()?;
            lock.0.lock_shared()?;
            fs::create_dir_all(&folder)?;
            let (cuts, waiting) = mpsc::sync_channel(WAITING_CHUNKS);
            let (names, size) = thread::scope(|scope| {
                let keeping = thread::Builder::new().spawn_scoped(scope, || keep_all(&folder, waiting, done))?;
                let read = cut(source, |chunk| cuts.send(chunk.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe.into()));
                drop(cuts);
                let kept = keeping.join().map_err(|_| io::Error::other("it could not be written"))??;
                read.map(|()| kept)
            })?;
            folder.ancestors().take(2).for_each(flush_folder);
            Ok(Chunks { names, size, _lock: lock })
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::ConnectionAborted => Error::unavailable("The save was given up."),
            _ => Failure::from(error).explain("save to", &folder),
        })
    }

    /// No byte reaches `sink` before its chunk is verified. A sink that closes early is no failure here.
    pub fn read_chunks(&self, snapshot_id: &SnapshotId, sink: &mut dyn Write, done: &AtomicU64) -> Result<()> {
        let Json(names): Json<Vec<String>> = self.read(|db| {
            let names = db.value("SELECT chunks FROM snapshots WHERE id = ?1", [snapshot_id])?;
            names.ok_or_else(|| missing("snapshot", snapshot_id))
        })?;
        let mut chunk = Vec::with_capacity(LARGEST);
        for name in names {
            let path = self.layout.snapshots().join(&name);
            let damaged = |cause| Error::invalid(format!("The snapshot is damaged: \"{}\" {cause}.", path.display()));
            chunk.clear();
            let read = File::open(&path).and_then(|file| file.take(LARGEST as u64).read_to_end(&mut chunk));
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

    /// Removes the chunks that no snapshot names. During a save it does nothing, since each save ends with a sweep.
    pub fn sweep_chunks(&self) -> Result<()> {
        if !self.layout.snapshots().exists() {
            return Ok(());
        }
        // A sweep that is under way may have read the snapshots before the change that this one follows.
        let _turn = SWEEPS.lock();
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
        let is_used = |path: &PathBuf| path.file_name().and_then(|it| it.to_str()).is_some_and(|it| used.contains(it));
        Ok(entries(&self.layout.snapshots()).filter(|path| !is_used(path)).collect())
    }

    fn chunks_lock(&self) -> io::Result<FileLock> {
        FileLock::open(&self.layout, "snapshots")
    }
}

fn cut(source: &mut dyn Read, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let (mut window, mut start, mut end) = (vec![0; WINDOW], 0, 0);
    loop {
        if start + LARGEST > WINDOW {
            window.copy_within(start..end, 0);
            (start, end) = (0, end - start);
        }
        let read = source.read(&mut window[end..])?;
        end += read;
        while end - start >= LARGEST || (read == 0 && start < end) {
            let rest = &window[start..end];
            let (_, length) = FastCDC::new(rest, SMALLEST as _, SMALLEST as _, LARGEST as _).cut(0, rest.len());
            take(&rest[..length])?;
            start += length;
        }
        if read == 0 {
            return Ok(());
        }
    }
}

/// Returns their names and their size. Reading, writing and flushing each have a thread, so that they overlap.
fn keep_all(folder: &Path, chunks: mpsc::Receiver<Vec<u8>>, done: &AtomicU64) -> io::Result<(Vec<String>, u64)> {
    let (written, unsynced) = mpsc::sync_channel::<File>(UNSYNCED_FILES);
    let syncing = thread::Builder::new().spawn(|| unsynced.into_iter().try_for_each(|file| file.sync_data()))?;
    let (mut names, mut size) = (Vec::new(), 0);
    for chunk in chunks {
        let name = blake3::hash(&chunk).to_hex().to_string();
        if written.send(keep(folder, &name, &chunk)?).is_err() {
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

/// A file that is there is compared, not trusted: a new snapshot must not inherit an old one's damage.
fn keep(folder: &Path, name: &str, chunk: &[u8]) -> io::Result<File> {
    let path = folder.join(name);
    if fs::read(&path).is_ok_and(|present| present == chunk) {
        return File::options().write(true).open(path);
    }
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(chunk)?;
    Ok(draft.persist(path)?)
}
