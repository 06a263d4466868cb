//! Where keys and header values are kept: the keychain, else a file that only the user can read.
//!
//! An entry never changes. A new key gets a new id, and config.toml switches to it in one write, so that a crash or
//! a second process can never pair a key with the wrong server.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use assay_protocol::{Error, KeyStorage, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::keychain::Keychain;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Secrets {
    pub api_key: Option<String>,
    pub headers: BTreeMap<String, String>,
}

pub(crate) struct Vault {
    home: PathBuf,
    file: PathBuf,
    keychain: Option<Keychain>,
    /// The entries already read from the keychain, cached because each read may show a prompt.
    cache: Mutex<HashMap<String, Secrets>>,
}

impl Vault {
    pub fn new(home: &Path, use_keychain: bool) -> Self {
        let keychain = use_keychain.then(|| Keychain::new(home));
        Self { home: home.to_owned(), file: home.join("keys.json"), keychain, cache: Mutex::default() }
    }

    /// Where keys are kept. It is the keychain only if the file holds none.
    pub fn storage(&self) -> KeyStorage {
        if self.read_file().is_ok_and(|entries| entries.is_empty()) && self.available_keychain().is_some() {
            return KeyStorage::Keychain;
        }
        KeyStorage::File { path: self.file.display().to_string() }
    }

    /// Returns the new entry's id.
    pub fn store(&self, secrets: Secrets) -> Result<String> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        if let (Some(keychain), Ok(bytes)) = (self.available_keychain(), serde_json::to_vec(&secrets)) {
            match keychain.set(&id, bytes) {
                Ok(()) => {
                    self.cache.lock().insert(id.clone(), secrets);
                    return Ok(id);
                }
                Err(cause) => tracing::warn!(cause, "the keychain did not take a key, so it goes to the file"),
            }
        }
        self.edit_file(|entries| drop(entries.insert(id.clone(), secrets)))?;
        Ok(id)
    }

    pub fn load(&self, id: &str) -> Result<Option<Secrets>> {
        if let Some(secrets) = self.cache.lock().get(id) {
            return Ok(Some(secrets.clone()));
        }
        let in_file = self.read_file().map(|mut entries| entries.remove(id));
        let (Some(keychain), Ok(None) | Err(_)) = (&self.keychain, &in_file) else { return in_file };
        let found = keychain.get(id).map_err(|cause| {
            let fix = "Unlock it and try again, or enter the key again in Settings.";
            let locked = Error::unavailable(format!("Could not read a key from the keychain: {cause}. {fix}"));
            in_file.clone().err().unwrap_or(locked)
        })?;
        let Some(secrets) = found.and_then(|bytes| serde_json::from_slice::<Secrets>(&bytes).ok()) else {
            return in_file;
        };
        self.cache.lock().insert(id.to_owned(), secrets.clone());
        Ok(Some(secrets))
    }

    /// The entries in the file, and those of the keychain that have been read.
    pub fn loaded(&self) -> Vec<Secrets> {
        let mut entries: Vec<_> = self.read_file().unwrap_or_default().into_values().collect();
        entries.extend(self.cache.lock().values().cloned());
        entries
    }

    /// Deletes an entry that nothing refers to any more. A failure is only logged, since it just leaves the entry
    /// behind.
    pub fn forget(&self, id: &str) {
        self.cache.lock().remove(id);
        let outcome = if self.read_file().is_ok_and(|entries| entries.contains_key(id)) {
            self.edit_file(|entries| drop(entries.remove(id))).map_err(|error| error.message)
        } else {
            self.available_keychain().map_or(Ok(()), |keychain| keychain.delete(id))
        };
        if let Err(cause) = outcome {
            tracing::warn!(cause, "could not delete a key that is no longer used");
        }
    }

    fn available_keychain(&self) -> Option<&Keychain> {
        self.keychain.as_ref().filter(|keychain| keychain.is_present())
    }

    fn read_file(&self) -> Result<BTreeMap<String, Secrets>> {
        let broken = |cause: String| {
            let fix = "Correct the file, or delete it and enter the keys again in Settings.";
            Error::unavailable(format!("Could not read the keys in \"{}\": {cause}. {fix}", self.file.display()))
        };
        match disk::read(&self.file).map_err(|error| broken(error.to_string()))?.trim() {
            "" => Ok(BTreeMap::new()),
            // The parser's own message may quote a key.
            text => serde_json::from_str(text).map_err(|error| broken(format!("line {} is damaged", error.line()))),
        }
    }

    fn edit_file(&self, change: impl FnOnce(&mut BTreeMap<String, Secrets>)) -> Result<()> {
        let _lock = disk::lock(&self.home)?;
        let mut entries = self.read_file()?;
        change(&mut entries);
        disk::replace(&self.file, &format!("{:#}\n", serde_json::json!(entries)))
    }
}
