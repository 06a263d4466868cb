//! Remembers the last few tables, notices that a file has changed, and counts large ones in the background.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use assay_protocol::{Error, Reading, Result, TableSummary};
use parking_lot::{Condvar, Mutex};

use super::{
    bytes::{self, SharedReader, unreadable},
    scan::Scan,
};

const MAX_CACHED_TABLES: usize = 8;
/// A larger file is shown before its rows are counted.
pub const LARGE_BYTES: u64 = 64 << 20;
const FIRST_ROWS: u64 = 1000;
const FIRST_BYTES: u64 = 1 << 20;

/// Identifies one version of a file. It includes the first bytes, since modification times can be coarse.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileStamp {
    pub size: u64,
    times: [Option<SystemTime>; 2],
    start: Vec<u8>,
}

impl FileStamp {
    pub fn of(file: &File) -> Result<Self> {
        let metadata = file.metadata().map_err(unreadable)?;
        let start = bytes::head(SharedReader::new(file.try_clone().map_err(unreadable)?), 4096)?;
        Ok(Self { size: metadata.len(), times: [metadata.modified().ok(), metadata.created().ok()], start })
    }
}

/// Reads a file of up to `most` bytes to its end, and only the start of a larger one.
pub fn first_scan(file: &File, size: u64, correction: &Reading, most: u64) -> Result<Scan> {
    let should_continue =
        |rows, bytes| if size > most { rows < FIRST_ROWS && bytes < FIRST_BYTES } else { bytes <= most };
    let mut scan = Scan::run(file, correction, &should_continue)?;
    scan.found.fault.take().map_or(Ok(scan), Err)
}

pub struct Entry {
    path: PathBuf,
    correction: Reading,
    stamp: FileStamp,
    scan: Mutex<Result<Arc<Scan>>>,
    counted: Condvar,
    pub summary: Mutex<Option<TableSummary>>,
}

impl Entry {
    pub fn scan(&self) -> Result<Arc<Scan>> {
        self.scan.lock().clone()
    }

    /// Waits until the whole file has been scanned.
    pub fn whole_scan(&self) -> Result<Arc<Scan>> {
        let mut scan = self.scan.lock();
        self.counted.wait_while(&mut scan, |scan| scan.as_ref().is_ok_and(|scan| !scan.found.is_whole));
        scan.clone()
    }

    /// Scans the whole file. Stops early once nothing else holds the entry.
    fn count(self: Arc<Self>, file: &File, on_counted: impl FnOnce(u64)) {
        let run = || Scan::run(file, &self.correction, &|_, _| Arc::strong_count(&self) > 1);
        let scan = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
        let scan = scan.unwrap_or_else(|_| Err(Error::unavailable("its rows could not be counted")));
        let rows = scan.as_ref().ok().filter(|scan| scan.found.is_whole).map(|scan| scan.found.rows);
        *self.scan.lock() = scan.map(Arc::new);
        self.counted.notify_all();
        if let Some(rows) = rows {
            on_counted(rows);
        }
    }
}

/// The open tables, the most recently used last.
#[derive(Default)]
pub struct Cache(Mutex<Vec<Arc<Entry>>>);

impl Cache {
    pub fn find(&self, path: &Path, stamp: &FileStamp, correction: &Reading) -> Option<Arc<Entry>> {
        let mut entries = self.0.lock();
        entries.retain(|entry| entry.path != *path || (entry.stamp == *stamp && entry.scan.lock().is_ok()));
        let at = entries.iter().position(|entry| entry.path == *path && entry.correction == *correction)?;
        entries[at..].rotate_left(1);
        entries.last().cloned()
    }

    /// Finds or adds a table's entry. A background count uses `reopen` to get its own handle, since clones of a `File`
    /// share one position.
    pub fn open(
        &self,
        path: PathBuf,
        file: &File,
        reopen: impl FnOnce() -> Result<File>,
        correction: &Reading,
        on_counted: impl FnOnce(u64) + Send + 'static,
    ) -> Result<Arc<Entry>> {
        let stamp = FileStamp::of(file)?;
        if let Some(entry) = self.find(&path, &stamp, correction) {
            return Ok(entry);
        }
        let scan = first_scan(file, stamp.size, correction, LARGE_BYTES)?;
        let own_file = (!scan.found.is_whole).then(reopen).transpose()?;
        let scan = Mutex::new(Ok(Arc::new(scan)));
        let correction = correction.clone();
        let entry = Arc::new(Entry { path, correction, stamp, scan, counted: Condvar::new(), summary: None.into() });
        let mut entries = self.0.lock();
        let is_same = |other: &&Arc<Entry>| {
            (&other.path, &other.correction, &other.stamp) == (&entry.path, &entry.correction, &entry.stamp)
        };
        // Another call may have opened it meanwhile.
        if let Some(other) = entries.iter().find(is_same) {
            return Ok(other.clone());
        }
        if let Some(file) = own_file {
            let counted = entry.clone();
            let thread = std::thread::Builder::new().name("table-count".into());
            thread.spawn(move || counted.count(&file, on_counted)).map_err(unreadable)?;
        }
        if entries.len() == MAX_CACHED_TABLES {
            entries.remove(0);
        }
        entries.push(entry.clone());
        Ok(entry)
    }
}
