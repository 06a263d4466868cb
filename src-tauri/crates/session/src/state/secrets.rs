//! The secrets that a session's cells can reach, and the mask that was made from them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Instant,
};

use assay_secrets::{FileFinder, Marks, Mask, Secret};
use parking_lot::Mutex;

#[derive(Default)]
pub struct SessionSecrets {
    pub marks: OnceLock<Arc<Marks>>,
    /// Held for a whole search.
    pub search: Mutex<SecretSearch>,
    /// What the user has typed at cells' prompts for a password.
    pub typed: Mutex<Vec<Secret>>,
    /// The folders that the user has let cells or tools read for a time.
    pub opened_folders: Mutex<BTreeSet<PathBuf>>,
}

/// What one search for secrets leaves to the next, so that only changes are read again.
#[derive(Default)]
pub struct SecretSearch {
    /// For the folders that cells can write to.
    pub finder: FileFinder,
    /// One for each folder that cells may only read.
    pub read_finders: BTreeMap<PathBuf, FileFinder>,
    /// The secrets in the kept versions of files, up to the version with the key `last_version`.
    pub in_versions: BTreeSet<Secret>,
    pub last_version: i64,
    pub current: Option<CurrentMask>,
}

pub struct CurrentMask {
    pub mask: Arc<Mask>,
    pub secrets: BTreeSet<Secret>,
    /// When the search for these secrets began.
    pub searched_at: Instant,
}
