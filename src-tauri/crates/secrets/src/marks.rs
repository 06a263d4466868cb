//! The marks that stand in for secrets, such as `[secret:LAB_TOKEN:kqzfab]`, and what each one stood for.

use std::{collections::HashMap, sync::LazyLock};

use parking_lot::Mutex;
use regex::Regex;
use sha2::{Digest, Sha256};

pub(crate) const MARK_START: &str = "[secret:";

pub(crate) static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[secret:[A-Za-z0-9_.:-]+\]").expect("the pattern is valid"));

/// The first mark in `text`, also if it is miscopied or comes from another session.
pub fn first_mark(text: &str) -> Option<&str> {
    text.contains(MARK_START).then(|| MARK.find(text)).flatten().map(|mark| mark.as_str())
}

/// The marks that one session has issued, with their values. They are kept in memory only.
pub struct Marks {
    /// Salts the hash in each mark, so that a mark does not help anyone to guess a weak password.
    pub(crate) salt: String,
    values: Mutex<HashMap<String, String>>,
}

impl Marks {
    pub fn new(salt: String) -> Self {
        Self { salt, values: Mutex::default() }
    }

    pub fn salt(&self) -> &str {
        &self.salt
    }

    /// The same value always gets the same mark, so that a provider's cache of the conversation stays valid.
    pub(crate) fn mark_for(&self, name: &str, value: &[u8]) -> String {
        let hash = Sha256::new_with_prefix(&self.salt).chain_update(value).finalize();
        let tag: String = hash.iter().take(6).map(|byte| char::from(b'a' + byte % 26)).collect();
        format!("{MARK_START}{name}:{tag}]")
    }

    /// Returns the mark for a value, and remembers the value so that it can be restored.
    pub(crate) fn issue(&self, name: &str, value: &str) -> String {
        let mark = self.mark_for(name, value.as_bytes());
        self.values.lock().insert(mark.clone(), value.to_owned());
        mark
    }

    pub(crate) fn value_of(&self, mark: &str) -> Option<String> {
        self.values.lock().get(mark).cloned()
    }
}
