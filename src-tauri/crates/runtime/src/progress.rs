//! Shows how far a save or a wake has come, and lets the user skip it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use assay_protocol::{Error, Result, Transfer};
use tokio::time::{Instant, sleep};

use crate::{generation::Generation, host::RuntimeEvent};

const REPORT_EVERY: Duration = Duration::from_millis(300);
/// A save that writes nothing for this long is given up, since nobody may be there to skip it.
const STALL_LIMIT: Duration = Duration::from_secs(120);
/// A save through a file shows no bytes until the kernel has written them all, at this rate or faster.
const SLOWEST_BYTES_PER_SECOND: u64 = 20_000_000;

pub struct Progress<'a> {
    generation: &'a Generation,
    transfer: Transfer,
    pub done_bytes: Arc<AtomicU64>,
    /// 0 while it is not known.
    pub total_bytes: AtomicU64,
}

/// A status event ends the progress that was shown, however the work ends.
struct AnnounceOnDrop<'a>(&'a Generation);

impl Drop for AnnounceOnDrop<'_> {
    fn drop(&mut self) {
        self.0.announce();
    }
}

impl<'a> Progress<'a> {
    pub fn new(generation: &'a Generation, transfer: Transfer, total_bytes: u64) -> Self {
        Self { generation, transfer, done_bytes: Arc::default(), total_bytes: total_bytes.into() }
    }

    /// `None` if the user skipped the work.
    pub async fn show_during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let skipped = self.generation.context.skip_transfer.notified();
        tokio::select! {
            biased;
            done = work => done.map(Some),
            () = skipped => Ok(None),
            error = self.report_until_stalled() => Err(error),
        }
    }

    async fn report_until_stalled(&self) -> Error {
        let mut announcer = None;
        let mut last_bytes = 0;
        let mut last_advance = Instant::now();
        loop {
            sleep(REPORT_EVERY).await;
            let done_bytes = self.done_bytes.load(Relaxed);
            let total_bytes = self.total_bytes.load(Relaxed);
            let patience = STALL_LIMIT + Duration::from_secs(total_bytes / SLOWEST_BYTES_PER_SECOND);
            if done_bytes != last_bytes {
                last_bytes = done_bytes;
                last_advance = Instant::now();
            } else if self.transfer == Transfer::Saving && last_advance.elapsed() > patience {
                return Error::unavailable(format!("The kernel wrote nothing for {} seconds.", STALL_LIMIT.as_secs()));
            }
            announcer.get_or_insert_with(|| AnnounceOnDrop(self.generation));
            let total_bytes = (total_bytes > 0 && total_bytes >= done_bytes).then_some(total_bytes);
            let event = RuntimeEvent::Progress { transfer: self.transfer, done_bytes, total_bytes };
            self.generation.host.emit(&self.generation.context.spec, event);
        }
    }
}
