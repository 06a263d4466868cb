//! Caches what a server reported about a model. Entries expire soon, since the user may reload the model at any time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::connection::Target;

const TIME_TO_LIVE: Duration = Duration::from_secs(60);

pub(super) struct Cache<T>(Mutex<BTreeMap<String, (Instant, T)>>);

impl<T: Copy> Cache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, target: &Target) -> Option<T> {
        let mut entries = self.0.lock();
        entries.retain(|_, (since, _)| since.elapsed() < TIME_TO_LIVE);
        entries.get(&key(target)).map(|(_, value)| *value)
    }

    pub fn put(&self, target: &Target, value: T) -> T {
        self.0.lock().insert(key(target), (Instant::now(), value));
        value
    }
}

fn key(target: &Target) -> String {
    format!("{} {}", target.base, target.model)
}
