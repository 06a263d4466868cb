//! Waits for another writer without holding up the async tasks that share the waiting thread.

use std::{thread, time::Duration};

use tokio::runtime::{Handle, RuntimeFlavor};

const LONGEST_PAUSE_MS: u64 = 25;
/// With the pauses between them, these take about 30 seconds.
const MOST_RETRIES: i32 = 1200;

/// Runs `wait`. On one of Tokio's workers, it first hands the worker's other tasks to another thread.
///
/// A write that need not wait takes microseconds, less than that hand-over would, so it runs in place.
pub(crate) fn step_aside<T>(wait: impl FnOnce() -> T) -> T {
    match Handle::try_current() {
        Ok(runtime) if runtime.runtime_flavor() == RuntimeFlavor::MultiThread => tokio::task::block_in_place(wait),
        _ => wait(),
    }
}

/// SQLite calls this while another process holds the ledger. It returns whether to try again.
pub(crate) fn retry_when_busy(retries: i32) -> bool {
    if retries >= MOST_RETRIES {
        return false;
    }
    let pause = Duration::from_millis(LONGEST_PAUSE_MS.min(u64::from(retries.unsigned_abs()) + 1));
    step_aside(|| thread::sleep(pause));
    true
}
