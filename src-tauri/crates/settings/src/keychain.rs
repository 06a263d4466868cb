//! The system keychain. It may be missing, locked or hung, so every call has a timeout.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use keyring::Entry;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

const SERVICE: &str = "Assay";
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// Long enough to type a password into the system's prompt.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(60);
/// A keychain can start after the app does, so a missing one is looked for again after this long.
const PROBE_AGAIN_AFTER: Duration = Duration::from_secs(60);

pub(crate) struct Keychain {
    home: PathBuf,
    probed: Mutex<Option<(bool, Instant)>>,
}

impl Keychain {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), probed: Mutex::default() }
    }

    pub fn is_present(&self) -> bool {
        let mut probed = self.probed.lock();
        match *probed {
            Some((present, at)) if present || at.elapsed() < PROBE_AGAIN_AFTER => present,
            _ => {
                let outcome = self.call("probe", PROBE_TIMEOUT, read);
                let present = outcome.inspect_err(|cause| tracing::info!(cause, "no keychain")).is_ok();
                *probed = Some((present, Instant::now()));
                present
            }
        }
    }

    pub fn get(&self, id: &str) -> Result<Option<Vec<u8>>, String> {
        self.call(id, PROMPT_TIMEOUT, read)
    }

    pub fn set(&self, id: &str, secret: Vec<u8>) -> Result<(), String> {
        self.call(id, PROMPT_TIMEOUT, move |entry| entry.set_secret(&secret))
    }

    pub fn delete(&self, id: &str) -> Result<(), String> {
        self.call(id, PROBE_TIMEOUT, |entry| entry.delete_credential())
    }

    /// A call that hangs is left behind on its thread, which does not keep the app from quitting.
    fn call<T: Send + 'static>(
        &self,
        id: &str,
        timeout: Duration,
        work: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let account = self.account(id);
        let (sender, receiver) = mpsc::channel();
        let run = move || drop(sender.send(Entry::new(SERVICE, &account).and_then(|entry| work(&entry))));
        std::thread::Builder::new().name("keychain".to_owned()).spawn(run).map_err(|error| error.to_string())?;
        let outcome = receiver.recv_timeout(timeout).map_err(|_| format!("no answer in {} s", timeout.as_secs()))?;
        outcome.map_err(|error| error.to_string())
    }

    /// The entry's account name. It includes a hash of the data folder's path, so that a copy of the folder cannot
    /// delete the original's keys.
    fn account(&self, id: &str) -> String {
        let home = self.home.canonicalize().unwrap_or_else(|_| self.home.clone());
        format!("{:.16x}-{id}", Sha256::digest(home.as_os_str().as_encoded_bytes()))
    }
}

fn read(entry: &Entry) -> keyring::Result<Option<Vec<u8>>> {
    match entry.get_secret() {
        Err(keyring::Error::NoEntry) => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_data_folder_has_its_own_entries() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("a")).unwrap();
        let account = |folder| Keychain::new(&root.path().join(folder)).account("id");
        assert_ne!(account("a"), account("b"));
        assert_eq!(account("a"), account("a/../a"));
    }

    #[test]
    fn a_hung_keychain_is_given_up_on() {
        let (_release, never) = mpsc::channel::<()>();
        let outcome = Keychain::new(Path::new("home")).call("id", Duration::ZERO, move |_| Ok(never.recv()));
        assert_eq!(outcome, Err("no answer in 0 s".to_owned()));
    }
}
