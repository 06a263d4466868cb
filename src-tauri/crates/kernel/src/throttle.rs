//! Limits how often a listener gets new output: a short burst at once, then twenty times a second.

use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(50);
const BURST: Duration = Duration::from_millis(400);
const REDRAWN_BYTES_PER_SECOND: f64 = 16e6;

pub struct Throttle {
    /// Each update moves this time forward. An update may be sent once it is less than `BURST` ahead.
    busy_until: Instant,
}

impl Throttle {
    pub fn new(now: Instant) -> Self {
        Self { busy_until: now }
    }

    /// When the next update may be sent, or `None` if there is no need to wait.
    pub fn wait_until(&self, now: Instant) -> Option<Instant> {
        self.busy_until.checked_sub(BURST).filter(|allowed| *allowed > now)
    }

    /// Counts an update. A redraw sends every output again, so a large one causes a longer wait.
    pub fn spend(&mut self, now: Instant, redrawn_bytes: usize) {
        self.busy_until = self.busy_until.max(now)
            + INTERVAL
            + Duration::from_secs_f64(redrawn_bytes as f64 / REDRAWN_BYTES_PER_SECOND);
    }
}
