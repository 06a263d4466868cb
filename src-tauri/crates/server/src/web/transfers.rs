//! Temporary folders for files on their way from or to a browser.
//!
//! Commands take paths. So the page uploads into a transfer and then names those paths, or has an export written into a
//! transfer and then downloads it. A transfer is removed when the page says so, when it is downloaded, or with its tab.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::{Error, Result, limits::MIB};
use axum::{
    extract::{self, Query, State},
    http::StatusCode,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::{
    Shared,
    guard::new_secret,
    reply::{Reply, blocking, json_reply},
};

/// A file that is locked for as long as its folder is in use.
const LOCK_FILE: &str = "lock";
/// An upload must leave this much room for the store.
const SPARE_BYTES: u64 = 64 << 20;

pub struct Transfers {
    open: Mutex<HashMap<String, Arc<Transfer>>>,
    lock: Mutex<Option<File>>,
    folder: PathBuf,
}

pub struct Transfer {
    tab: String,
    folder: PathBuf,
}

impl Transfers {
    /// Makes this server's own folder in `parent`, and removes those that killed servers left there.
    pub fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        // Held until the new folder has its own lock, so that a server which starts at the same time does not remove it.
        let starting = File::create(parent.join(LOCK_FILE))?;
        if starting.lock().is_ok() {
            remove_abandoned(parent)?;
        }
        let folder = tempfile::Builder::new().prefix("server-").tempdir_in(parent)?.keep();
        let lock = File::create(folder.join(LOCK_FILE))?;
        if let Err(error) = lock.try_lock() {
            tracing::warn!(%error, "could not lock the folder for uploads and downloads");
        }
        Ok(Self { open: Mutex::default(), lock: Mutex::new(Some(lock)), folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, id: &str) -> Result<Arc<Transfer>> {
        self.open.lock().get(id).cloned().ok_or_else(ended)
    }

    /// Nothing can name the transfer afterwards, and its files go when the result is dropped.
    pub fn take(&self, id: &str) -> Result<Arc<Transfer>> {
        self.open.lock().remove(id).ok_or_else(ended)
    }

    pub fn remove_those_of(&self, tab: &str) {
        self.open.lock().retain(|_, transfer| transfer.tab != tab);
    }

    /// For the server's end.
    pub fn remove_all(&self) {
        drop(self.lock.lock().take());
        remove_folder(&self.folder);
    }
}

impl Transfer {
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        let folder = std::mem::take(&mut self.folder);
        // Without a runtime the server is ending, and removes its whole folder.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(move || remove_folder(&folder));
        }
    }
}

#[derive(Deserialize)]
pub struct NewTransfer {
    tab: String,
    /// How much will be uploaded.
    #[serde(default)]
    bytes: u64,
}

pub async fn create(State(shared): State<Arc<Shared>>, Query(NewTransfer { tab, bytes }): Query<NewTransfer>) -> Reply {
    let parent = shared.transfers.folder().to_owned();
    let folder = blocking(move || {
        check_room(&parent, bytes)?;
        let made = tempfile::Builder::new().prefix("transfer-").tempdir_in(&parent);
        let failed = |error| Error::unavailable(format!("Could not make a folder in {}: {error}.", parent.display()));
        made.map(TempDir::keep).map_err(failed)
    });
    let transfer = Arc::new(Transfer { tab, folder: folder.await? });
    let id = new_secret();
    shared.transfers.open.lock().insert(id.clone(), transfer.clone());
    // Checked last, so that a tab which ends meanwhile leaves nothing behind.
    if !shared.tabs.contains(&transfer.tab) {
        shared.transfers.remove_those_of(&transfer.tab);
        return Err(Error::not_found("This tab is not connected to Assay. Reload the page.").into());
    }
    Ok(json_reply(&json!({ "id": id, "folder": transfer.folder.to_string_lossy() })))
}

pub async fn remove(State(shared): State<Arc<Shared>>, extract::Path(id): extract::Path<String>) -> StatusCode {
    shared.transfers.open.lock().remove(&id);
    StatusCode::NO_CONTENT
}

fn check_room(folder: &Path, bytes: u64) -> Result<()> {
    let spare = fs4::available_space(folder).unwrap_or(u64::MAX).saturating_sub(SPARE_BYTES);
    if bytes <= spare {
        return Ok(());
    }
    Err(Error::limit(format!(
        "Could not upload these files: they need {} MiB, and the disk of Assay's data folder has {} MiB to spare. Free \
         some space, or put them on the server yourself and work in their folder.",
        bytes.div_ceil(MIB as u64),
        spare / MIB as u64
    )))
}

fn remove_abandoned(parent: &Path) -> io::Result<()> {
    for entry in fs::read_dir(parent)?.flatten() {
        let lock = File::options().write(true).open(entry.path().join(LOCK_FILE));
        if lock.is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove_folder(&entry.path());
        }
    }
    Ok(())
}

fn remove_folder(folder: &Path) {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            tracing::warn!(%error, "could not remove a folder of uploads or downloads");
        }
        _ => {}
    }
}

fn ended() -> Error {
    Error::not_found("This upload or download has ended. Start it again.")
}
