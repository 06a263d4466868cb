//! How long to wait for a model, and when to retry.

use std::time::Duration;

use crate::ErrorKind;
use crate::error::Failure;

/// This is low, so that an unreachable server is reported within seconds.
const UNREACHABLE_RETRIES: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RetryPolicy {
    pub retries: u32,
    /// The wait before the first retry. It doubles for each one after.
    pub first_wait: Duration,
    /// If a server asks for a longer pause than this, the request fails instead.
    pub longest_wait: Duration,
    /// How long a server may send nothing. A local one is silent while it loads the model and reads the prompt.
    pub silence: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            retries: 5,
            first_wait: Duration::from_secs(1),
            longest_wait: Duration::from_secs(120),
            silence: Duration::from_secs(300),
        }
    }
}

impl RetryPolicy {
    /// Returns the wait before retry number `retry`, counted from 1, or `None` to give up.
    pub(crate) fn wait(&self, retry: u32, failure: &Failure) -> Option<Duration> {
        let allowed = if failure.kind == ErrorKind::Unreachable { UNREACHABLE_RETRIES } else { u32::MAX };
        if !failure.retry || retry > self.retries.min(allowed) {
            return None;
        }
        // Jitter keeps agents that were refused at the same time from retrying at the same time.
        let backoff = self.first_wait.saturating_mul(2u32.saturating_pow(retry - 1)).min(self.longest_wait);
        let backoff = backoff.mul_f64(1.0 - fastrand::f64() / 4.0);
        Some(failure.wait.map_or(backoff, |asked| asked.max(backoff))).filter(|wait| *wait <= self.longest_wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_and_end() {
        let retry_policy = RetryPolicy::default();
        let failure = Failure::cut_off();
        for (retry, full) in (1..).zip([1.0, 2.0, 4.0, 8.0, 16.0]) {
            assert!((0.75 * full..=full).contains(&retry_policy.wait(retry, &failure).unwrap().as_secs_f64()));
        }
        assert_eq!(retry_policy.wait(6, &failure), None);
    }
}
