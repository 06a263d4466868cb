//! Shows how far a save or a wake has come, and lets the user skip it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use assay_protocol::{Error, EventKind, Language, Result, Transfer};
use tokio::time::{Instant, sleep};

use crate::live::SessionGuard;

const TICK: Duration = Duration::from_millis(300);
/// Nobody may be there to skip a save that hangs.
const STALL: Duration = Duration::from_secs(120);

pub struct Progress<'a> {
    guard: &'a SessionGuard,
    language: Language,
    transfer: Transfer,
    pub done: Arc<AtomicU64>,
    /// 0 while it is not known.
    pub total: AtomicU64,
}

/// A status ends the progress that was shown, however the work ends.
struct Shown<'a>(&'a SessionGuard, Language);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.0.agent.kernels.announce(self.0, self.1);
    }
}

impl<'a> Progress<'a> {
    pub fn new(guard: &'a SessionGuard, language: Language, transfer: Transfer, total: u64) -> Self {
        Self { guard, language, transfer, done: Arc::default(), total: total.into() }
    }

    /// `None` if the user skipped it.
    pub async fn show<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let skip = self.guard.agent.kernels.begin_transfer(self.language);
        tokio::select! {
            biased;
            done = work => done.map(Some),
            () = skip.cancelled() => Ok(None),
            stalled = self.tick() => Err(stalled),
        }
    }

    async fn tick(&self) -> Error {
        let (mut shown, mut last_move) = (None, (0, Instant::now()));
        loop {
            sleep(TICK).await;
            let (done_bytes, total) = (self.done.load(Relaxed), self.total.load(Relaxed));
            if done_bytes != last_move.0 {
                last_move = (done_bytes, Instant::now());
            } else if self.transfer == Transfer::Saving && last_move.1.elapsed() > STALL + slack(total) {
                return Error::unavailable(format!("The kernel wrote nothing for {} seconds.", STALL.as_secs()));
            }
            shown.get_or_insert_with(|| Shown(self.guard, self.language));
            self.guard.emit(EventKind::SnapshotProgress {
                language: self.language,
                transfer: self.transfer,
                done_bytes,
                total_bytes: (total > 0 && total >= done_bytes).then_some(total),
            });
        }
    }
}

/// A save through a file shows no bytes until the worker has written them all, at 20 MB a second or more.
fn slack(total: u64) -> Duration {
    Duration::from_secs(total / 20_000_000)
}
