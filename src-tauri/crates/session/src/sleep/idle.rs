//! The saves that nobody asks for: after an idle time, and when the app quits.

use std::{convert::Infallible, future::pending, sync::atomic::Ordering::Relaxed, time::Duration};

use assay_kernel::{Kernel, Weight};
use assay_protocol::{Error, Result};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    CHECKPOINT_AFTER, in_turn, memory,
    report::{in_words, listed},
    saving::{lie_down, save},
};
use crate::{generation::Generation, live::SessionGuard};

/// How long a quit waits for an interrupted cell.
const CELL_PATIENCE: Duration = Duration::from_secs(5);

pub fn saves_at_quit(guard: &SessionGuard) -> bool {
    guard.agent.kernels.can_sleep(guard) && !guard.shared.options.is_one_off
}

/// Lasts as long as the kernel. A cell only moves the time that the next look finds, so it pays for no timer.
pub async fn when_idle(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Infallible {
    if !saves_at_quit(guard) {
        return pending().await;
    }
    tokio::select! {
        never = sleep_when_idle(guard, generation, kernel) => never,
        never = checkpoint_when_idle(guard, generation, kernel) => never,
        never = memory::offer_sleep_when_short(guard, generation) => never,
    }
}

async fn checkpoint_when_idle(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Infallible {
    let after = CHECKPOINT_AFTER.max(Duration::from_secs(1));
    let mut last_try = Instant::now();
    // The cell that the last try followed.
    let mut tried_after = *generation.last_used.lock();
    loop {
        let last_used = *generation.last_used.lock();
        let due = last_try.max(last_used) + after;
        if Instant::now() < due {
            sleep_until(due).await;
            continue;
        }
        if last_used != tried_after
            && let Some(ticket) = guard.agent.queue.pause_while_empty(generation.language)
        {
            let saved = in_turn(&ticket, checkpoint_if_small(guard, generation, kernel)).await;
            if !ticket.place.withdrawn.is_cancelled() {
                tried_after = last_used;
                let notice = saved.err().map(|error| format!("The idle kernel has no checkpoint. {}", error.message));
                generation.set_notice(guard, notice);
            }
        }
        last_try = Instant::now();
    }
}

async fn checkpoint_if_small(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Result<()> {
    let _turn = generation.turn.lock().await;
    if kernel.weigh().await?.is_empty {
        return Ok(());
    }
    save(guard, generation, kernel, |weight| check_size(guard, weight)).await.map(drop)
}

fn check_size(guard: &SessionGuard, weight: &Weight) -> Result<()> {
    let limit = guard.shared.config.sleep_limit_bytes();
    if weight.size > limit as f64 {
        let (size, limit) = (in_words(weight.size as u64), in_words(limit));
        return Err(Error::limit(format!("It holds about {size}, and the limit in Settings is {limit}.")));
    }
    Ok(())
}

async fn sleep_when_idle(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Infallible {
    let mut last_try = Instant::now();
    loop {
        let changed = guard.shared.settings_changed.notified();
        let after = Duration::from_secs(guard.shared.config.sleep_after_s());
        let due = last_try.max(*generation.last_used.lock()) + after;
        if after.is_zero() || Instant::now() < due {
            tokio::select! {
                () = sleep_until(due), if !after.is_zero() => {}
                () = changed => {}
            }
            continue;
        }
        if let Some(ticket) = guard.agent.queue.pause_while_empty(generation.language) {
            let _ = generation.used.notified().now_or_never();
            let mut is_working = false;
            let refusal = in_turn(&ticket, doze(guard, generation, kernel, &mut is_working)).await.err();
            let refusal = refusal.filter(|_| !ticket.place.withdrawn.is_cancelled());
            drop(ticket);
            if let Some(refusal) = refusal {
                generation.set_notice(guard, Some(format!("The kernel stays awake. {}", refusal.message)));
                // A process ends by itself. The other reasons last until a cell runs or a setting changes.
                if !is_working {
                    tokio::select! {
                        () = generation.used.notified() => {}
                        () = changed => {}
                    }
                }
            }
        }
        last_try = Instant::now();
    }
}

async fn doze(guard: &SessionGuard, generation: &Generation, kernel: &Kernel, is_working: &mut bool) -> Result<()> {
    let _turn = generation.turn.lock().await;
    if super::would_erase(guard, generation, kernel).await? {
        generation.stop.cancel();
        return Ok(());
    }
    let allow = |weight: &Weight| {
        *is_working = weight.is_working;
        if weight.is_working {
            return Err(Error::busy("A process or a thread that a cell started is still running."));
        }
        check_size(guard, weight)
    };
    let kept = save(guard, generation, kernel, allow).await?;
    if !kept.unsaved.is_empty() {
        return Err(Error::invalid(format!("These cannot be saved: {}.", listed(&kept.unsaved))));
    }
    lie_down(guard, generation, &kept)
}

/// Ends when the kernel's desk has closed, and its variables are saved if that was a quit.
pub async fn at_quit(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) {
    guard.agent.closing.cancelled().await;
    if !guard.shared.closing.is_cancelled() || !saves_at_quit(guard) {
        return;
    }
    let (store, language) = (&guard.shared.store, generation.language);
    // The store logs its own failures, and there is nobody left to tell.
    let record_loss = |cause: &str| {
        let notice = format!("The {language} variables were lost when Assay last quit. {cause}");
        store.set_unsaved_quit(&guard.id, language, Some(&notice))
    };
    // This stands if the process is ended before the save is over, as at a shutdown.
    if generation.last_revision.lock().is_some() {
        let _ = record_loss("It was ended before they were saved.");
    }
    let _turn = loop {
        match timeout(CELL_PATIENCE, generation.turn.lock()).await {
            Ok(turn) => break turn,
            Err(_) if generation.is_busy.load(Relaxed) => {
                let _ = record_loss("A cell was running, and did not stop when it was interrupted.");
                return;
            }
            // A save is under way.
            Err(_) => {}
        }
    };
    let mut is_empty = false;
    let allow = |weight: &Weight| {
        is_empty = weight.is_empty;
        if is_empty { Err(Error::invalid("There is nothing to save.")) } else { Ok(()) }
    };
    let saved = save(guard, generation, kernel, allow).await.and_then(|kept| lie_down(guard, generation, &kept));
    let Err(error) = saved else { return };
    let _ = guard.agent.kernels.unless_stopped(generation, || {
        if !is_empty {
            tracing::warn!(session_id = %guard.id, kind = ?error.kind, "variables not saved at quit");
            return record_loss(&error.message);
        }
        store.set_unsaved_quit(&guard.id, language, None)?;
        // An earlier kernel's snapshot is still there to be recovered. This one's own was emptied on purpose.
        let last = store.last_snapshot(&guard.id, language)?;
        let is_own = last.is_some_and(|last| last.provenance.lineage == *generation.lineage.lock());
        if is_own { store.sleep_in(&guard.id, language, None) } else { Ok(()) }
    });
}
