//! What a server said about a model, kept for a short while: the user may load it afresh at any time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::connection::Target;

const KEPT: Duration = Duration::from_secs(60);

pub(super) struct Memo<T>(Mutex<BTreeMap<String, (Instant, T)>>);

impl<T: Copy> Memo<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, target: &Target) -> Option<T> {
        let mut known = self.0.lock();
        known.retain(|_, (since, _)| since.elapsed() < KEPT);
        known.get(&key(target)).map(|(_, value)| *value)
    }

    pub fn put(&self, target: &Target, value: T) -> T {
        self.0.lock().insert(key(target), (Instant::now(), value));
        value
    }
}

fn key(target: &Target) -> String {
    format!("{} {}", target.base, target.model)
}
