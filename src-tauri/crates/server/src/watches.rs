//! A session has one list of watched folders. This keeps one client's `watch_files` from replacing another's.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

/// The folders that each connection has asked for.
#[derive(Default)]
pub struct Watches(Mutex<HashMap<WatchKey, Vec<String>>>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WatchKey {
    connection: u64,
    session_id: String,
}

impl Watches {
    /// Records the folders in the parameters of `watch_files`, and adds those of the other connections to them.
    /// Malformed parameters are left for the command to refuse.
    pub fn merge(&self, connection: u64, params: &mut Value) -> Option<WatchKey> {
        let key = WatchKey { connection, session_id: params["session_id"].as_str()?.to_owned() };
        let folders = Vec::<String>::deserialize(&params["folders"]).ok()?;
        let mut watches = self.0.lock();
        watches.insert(key.clone(), folders);
        let of_session = watches.iter().filter(|(other, _)| other.session_id == key.session_id);
        let merged: BTreeSet<&String> = of_session.flat_map(|(_, folders)| folders).collect();
        params["folders"] = json!(merged);
        Some(key)
    }

    /// After a refusal, so that one client's bad folder does not fail the calls of the others.
    pub fn remove(&self, key: &WatchKey) {
        self.0.lock().remove(key);
    }

    /// Its folders stay watched until the session's next `watch_files`.
    pub fn remove_connection(&self, connection: u64) {
        self.0.lock().retain(|key, _| key.connection != connection);
    }
}
