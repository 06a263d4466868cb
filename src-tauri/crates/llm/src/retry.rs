//! How long to wait for a model, and when to ask again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use crate::ErrorKind;
use crate::error::Failure;

/// A server that is not there is reported within seconds.
const UNREACHABLE_RETRIES: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Patience {
    pub retries: u32,
    /// The wait before the first retry. It doubles for each one after.
    pub first_wait: Duration,
    /// A server that asks for a longer pause is not waited for.
    pub longest_wait: Duration,
    /// How long a server may send nothing. A local one is silent while it loads the model and reads the prompt.
    pub silence: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            retries: 5,
            first_wait: Duration::from_secs(1),
            longest_wait: Duration::from_secs(120),
            silence: Duration::from_secs(300),
        }
    }
}

impl Patience {
    /// The wait before retry number `retry` (from 1), or none to give up.
    pub(crate) fn wait(&self, retry: u32, failure: &Failure) -> Option<Duration> {
        let allowed = if failure.kind == ErrorKind::Unreachable { UNREACHABLE_RETRIES } else { u32::MAX };
        if !failure.retry || retry > self.retries.min(allowed) {
            return None;
        }
        // Jitter keeps agents that were refused together from returning together.
        let backoff = self.first_wait.saturating_mul(2u32.saturating_pow(retry - 1)).min(self.longest_wait);
        let backoff = backoff.mul_f64(1.0 - fastrand::f64() / 4.0);
        Some(failure.wait.map_or(backoff, |asked| asked.max(backoff))).filter(|wait| *wait <= self.longest_wait)
    }
}

/// The pause that a response's headers ask for.
pub(crate) fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000).or_else(|| {
        let text = header("retry-after")?;
        // Measured on the server's own clock, since ours may be wrong.
        let now = header("date").and_then(|date| httpdate::parse_http_date(date).ok()).unwrap_or_else(SystemTime::now);
        seconds(text).or_else(|| httpdate::parse_http_date(text).ok()?.duration_since(now).ok())
    })
}

pub(crate) fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_retry_after_is_read() {
        let check = |headers: &[(&str, &str)], millis: Option<u64>| {
            let map = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            assert_eq!(asked_wait(&map), millis.map(Duration::from_millis), "{headers:?}");
        };
        check(&[("retry-after", "1.5")], Some(1500));
        check(&[("retry-after", "9"), ("retry-after-ms", "250")], Some(250));
        check(
            &[("retry-after", "Wed, 21 Oct 2015 07:28:30 GMT"), ("date", "Wed, 21 Oct 2015 07:28:00 GMT")],
            Some(30_000),
        );
        for nonsense in ["-1", "NaN", "1e400", "soon", "Wed, 21 Oct 2015 07:28:30 GMT"] {
            check(&[("retry-after", nonsense)], None);
        }
    }

    #[test]
    fn waits_double_and_end() {
        let (patience, failure) = (Patience::default(), Failure::cut_off());
        for (retry, full) in (1..).zip([1.0, 2.0, 4.0, 8.0, 16.0]) {
            assert!((0.75 * full..=full).contains(&patience.wait(retry, &failure).unwrap().as_secs_f64()));
        }
        assert_eq!(patience.wait(6, &failure), None);
    }
}
