//! Offers to put an idle kernel to sleep when the computer is short of memory.

use std::{convert::Infallible, sync::atomic::Ordering::Relaxed, time::Duration};

use sysinfo::System;
use tokio::time::sleep;

use crate::{generation::Generation, live::SessionGuard};

/// How often memory is measured. A kernel that ran a cell within this time is not idle.
const INTERVAL: Duration = Duration::from_secs(10);

pub async fn offer_sleep_when_short(guard: &SessionGuard, generation: &Generation) -> Infallible {
    loop {
        sleep(INTERVAL).await;
        let is_idle = !generation.is_busy.load(Relaxed) && generation.last_used.lock().elapsed() >= INTERVAL;
        let offers_sleep = is_idle && is_short();
        if generation.report.lock().offers_sleep != offers_sleep {
            generation.report.lock().offers_sleep = offers_sleep;
            guard.agent.kernels.announce(guard, generation.language);
        }
    }
}

/// Whether less is available than `ASSAY_LOW_MEMORY_BYTES`, which by default is a tenth of all memory.
fn is_short() -> bool {
    let Ok(mut system) = System::new() else { return false };
    system.refresh_memory();
    let chosen = std::env::var("ASSAY_LOW_MEMORY_BYTES").ok().and_then(|text| text.parse().ok());
    system.available_memory() < chosen.unwrap_or(system.total_memory() / 10)
}
