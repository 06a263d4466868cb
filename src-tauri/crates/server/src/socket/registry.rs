//! The list of running backends: the folder `backends` in the data folder, which the sandbox hides from cells.
//!
//! A backend holds a lock on `ID.lock` for as long as it listens, and the system frees that lock when the process is
//! killed. On Unix its socket is `ID.sock`, beside it.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use assay_protocol::Result;
use assay_store::Layout;
use tokio::time::{Instant, sleep};

use crate::sys::{self, AcceptedStream, Listener, Stream};

const START_LOCK: &str = "starting";
/// After this, the process that has the start lock is taken to be suspended.
const START_LOCK_TIMEOUT: Duration = Duration::from_secs(20);
const START_LOCK_POLL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Registry {
    folder: PathBuf,
}

/// A backend's entry and its listener. Dropping it removes both.
pub struct Registration {
    listener: Listener,
    _entry: Entry,
}

struct Entry {
    registry: Registry,
    id: String,
    lock: File,
}

impl Registry {
    pub fn of_data_folder() -> Result<Self> {
        Ok(Self { folder: Layout::new(assay_settings::data_folder()?).backends() })
    }

    /// It is short, since it is part of a socket's path.
    pub fn new_id() -> String {
        format!("{:016x}", uuid::Uuid::new_v4().as_u64_pair().1)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts listening. It also removes what killed backends left behind.
    pub fn register(&self, id: &str) -> io::Result<Registration> {
        sys::create_private_folder(&self.folder)?;
        for stale in self.ids().iter().filter(|id| self.is_stale(id)) {
            self.remove(stale);
        }
        let mut entry =
            Entry { registry: self.clone(), id: id.to_owned(), lock: File::create_new(self.lock_file(id))? };
        entry.lock.lock()?;
        // The content marks the file as one that has been locked: see `is_stale`.
        let _ = write!(entry.lock, "{}", std::process::id());
        Ok(Registration { listener: Listener::bind(&self.folder, id)?, _entry: entry })
    }

    /// The ids of the running backends, the oldest first.
    pub fn running(&self) -> Vec<String> {
        let mut ids = self.ids();
        ids.retain(|id| matches!(self.try_lock(id), Err(TryLockError::WouldBlock)));
        ids.sort_by_cached_key(|id| self.lock_file(id).metadata().and_then(|file| file.modified()).ok());
        ids
    }

    pub async fn connect(&self, id: &str) -> io::Result<Stream> {
        sys::connect(&self.folder, id).await
    }

    /// `None` if the lock cannot be had. The worst that follows is a second backend on the data folder.
    pub async fn lock_for_start(&self) -> Option<File> {
        sys::create_private_folder(&self.folder).ok()?;
        let file = File::options().create(true).write(true).truncate(false).open(self.folder.join(START_LOCK)).ok()?;
        let deadline = Instant::now() + START_LOCK_TIMEOUT;
        loop {
            match file.try_lock() {
                Ok(()) => return Some(file),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(START_LOCK_POLL).await,
                Err(_) => return None,
            }
        }
    }

    fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".lock")?.to_owned())).collect()
    }

    /// An empty file belongs to a backend that is about to lock it.
    fn is_stale(&self, id: &str) -> bool {
        self.lock_file(id).metadata().is_ok_and(|file| file.len() > 0) && self.try_lock(id).is_ok()
    }

    /// The lock is shared, so that two processes that look at once do not take each other for the backend.
    fn try_lock(&self, id: &str) -> Result<(), TryLockError> {
        File::open(self.lock_file(id)).map_err(TryLockError::Error)?.try_lock_shared()
    }

    fn remove(&self, id: &str) {
        sys::remove_socket(&self.folder, id);
        let _ = fs::remove_file(self.lock_file(id));
    }

    fn lock_file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.lock"))
    }
}

impl Registration {
    pub async fn accept(&mut self) -> io::Result<AcceptedStream> {
        self.listener.accept().await
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.registry.remove(&self.id);
    }
}
