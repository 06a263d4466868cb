//! What this process knows of the file that a session is tied to.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Weak, atomic::AtomicBool},
};

use assay_protocol::{Error, NotebookFile};
use assay_workspace::{Watch, notebooks::FileStamp};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

#[derive(Default)]
pub struct NotebookFileWork {
    /// Set once this process knows the session to be tied, so that a command need not ask the store.
    pub is_tied: AtomicBool,
    pub has_follower: AtomicBool,
    /// Notified when the notebook changes.
    pub edited: Notify,
    /// Notified when the session is tied to another path.
    pub moved: Notify,
    /// Held from reading an entry until it is replaced, so that an edit cannot land unseen on a change from the file.
    pub editing: Mutex<()>,
    /// Held for the whole of each read or write of the file.
    pub disk: Mutex<DiskState>,
}

#[derive(Default)]
pub struct DiskState {
    /// The file as it was last examined, if it had settled by then.
    pub examined: Option<FileStamp>,
    /// Why the file could not be read.
    pub read_error: Option<Error>,
    pub save_error: Option<Error>,
    /// What the clients last heard.
    pub announced: Option<NotebookFile>,
}

/// The notebooks of one folder share a watch, since Linux gives each user only 128.
pub type FolderWatches = Mutex<HashMap<PathBuf, Weak<FolderWatch>>>;

pub struct FolderWatch {
    pub changed: watch::Receiver<()>,
    pub _watch: Watch,
}
