//! How often a listener hears of new output: a short burst at once, then twenty times a second.

use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(50);
const BURST: Duration = Duration::from_millis(400);
const REDRAWN_BYTES_PER_SECOND: f64 = 16e6;

pub struct Throttle {
    /// When all that was sent will have been paid for.
    settled: Instant,
}

impl Throttle {
    pub fn new(now: Instant) -> Self {
        Self { settled: now }
    }

    /// `None` if there is no need to wait.
    pub fn wait_until(&self, now: Instant) -> Option<Instant> {
        self.settled.checked_sub(BURST).filter(|allowed| *allowed > now)
    }

    /// A redraw sends every output again, so a large one earns a longer rest.
    pub fn spend(&mut self, now: Instant, redrawn_bytes: usize) {
        self.settled =
            self.settled.max(now) + INTERVAL + Duration::from_secs_f64(redrawn_bytes as f64 / REDRAWN_BYTES_PER_SECOND);
    }
}
