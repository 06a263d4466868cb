//! Lets one request at a time go to a service, no sooner than it wishes.

use std::{collections::HashMap, sync::Arc, time::Duration};

use assay_http::asked_wait;
use assay_protocol::{Error, Result};
use reqwest::header::HeaderMap;
use tokio::{
    sync::{Mutex, MutexGuard},
    time::{Instant, sleep_until},
};

use super::Access;

/// A call fails at once rather than wait longer.
const MOST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// A mirror or a key has an allowance of its own.
type Allowance = (&'static str, Option<String>, bool);

#[derive(Default)]
pub(crate) struct Paces(parking_lot::Mutex<HashMap<Allowance, Arc<Mutex<Instant>>>>);

impl Paces {
    pub fn of(&self, service: &'static str, access: &Access, gap: Duration) -> Pace {
        let allowance = (service, access.base_url.clone(), access.api_key.is_some());
        Pace {
            next: self.0.lock().entry(allowance).or_insert_with(|| Arc::new(Mutex::new(Instant::now()))).clone(),
            gap,
        }
    }
}

pub(crate) struct Pace {
    next: Arc<Mutex<Instant>>,
    gap: Duration,
}

pub(super) struct Turn<'a> {
    next: MutexGuard<'a, Instant>,
    gap: Duration,
}

impl Pace {
    pub(super) async fn turn(&self, label: &str) -> Result<Turn<'_>> {
        let mut next = self.next.lock().await;
        let wait = next.saturating_duration_since(Instant::now());
        if wait > MOST_WAIT {
            let seconds = wait.as_secs() + 1;
            return Err(Error::limit(format!(
                "{label} is over its rate limit, and asks to wait {seconds} s. Try then."
            )));
        }
        sleep_until(*next).await;
        *next = Instant::now() + self.gap;
        Ok(Turn { next, gap: self.gap })
    }
}

impl Turn<'_> {
    /// `refusals` counts how often in a row the service has said that it is busy.
    pub fn end(&mut self, headers: &HeaderMap, refusals: Option<u32>) {
        let back_off = refusals.map(|count| asked_wait(headers).unwrap_or(Duration::from_millis(250 << count)));
        let pause = self.gap.max(stated_gap(headers).unwrap_or_default()).max(back_off.unwrap_or_default());
        *self.next = Instant::now() + pause.min(LONGEST_PAUSE);
    }
}

fn field<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// As Crossref gives it.
fn stated_gap(headers: &HeaderMap) -> Option<Duration> {
    let seconds = field(headers, "x-rate-limit-interval")?.trim_end_matches('s').parse().ok()?;
    Duration::from_secs(seconds).checked_div(field(headers, "x-rate-limit-limit")?.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn a_stated_rate_is_read_as_a_gap() {
        let gap = |limit| stated_gap(&headers(&[("x-rate-limit-interval", "1s"), ("x-rate-limit-limit", limit)]));
        assert_eq!([gap("5"), gap("0")], [Some(Duration::from_millis(200)), None]);
    }

    #[tokio::test]
    async fn callers_of_one_service_share_its_pace() {
        let (paces, access) = (Paces::default(), Access::default());
        drop(paces.of("one", &access, LONGEST_PAUSE).turn("One").await.unwrap());
        assert!(paces.of("one", &access, LONGEST_PAUSE).turn("One").await.is_err());
        assert!(paces.of("other", &access, LONGEST_PAUSE).turn("Other").await.is_ok());
    }
}
