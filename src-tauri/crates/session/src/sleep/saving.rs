//! Takes a snapshot of a kernel. Whoever calls holds its generation's turn.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use assay_kernel::{Kernel, Weight};
use assay_protocol::{Error, Language, Result, Transfer};
use assay_store::snapshots::SnapshotOrigin;

use super::{
    progress::Progress,
    refresh_offers,
    report::{fate, in_words, joined, listed},
    sweep,
};
use crate::{
    generation::{Generation, Kept},
    live::SessionGuard,
};

/// A save that would be too slow even at this pace is not begun.
const BYTES_PER_SECOND: f64 = 500e6;

/// Saves, and ends the process. After a failure the kernel runs on.
pub async fn fall_asleep(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Result<()> {
    let kept = save(guard, generation, kernel, |_| Ok(())).await?;
    lie_down(guard, generation, &kept)
}

pub async fn within(
    guard: &SessionGuard,
    generation: &Generation,
    kernel: &Kernel,
    limit: Option<Duration>,
) -> Result<Kept> {
    let Some(limit) = limit else { return save(guard, generation, kernel, |_| Ok(())).await };
    let (language, seconds) = (generation.language, limit.as_secs_f64());
    let slow = |what: String| Error::limit(format!("Saving {what} would take more than {seconds} seconds."));
    let allow = |weight: &Weight| match weight.size / BYTES_PER_SECOND > seconds {
        true => Err(slow(format!("{} of {language} variables", in_words(weight.size as u64)))),
        false => Ok(()),
    };
    let saved = tokio::time::timeout(limit, save(guard, generation, kernel, allow)).await;
    saved.unwrap_or_else(|_| Err(slow(format!("the {language} variables"))))
}

/// `allow` can refuse once the variables are weighed.
pub async fn save(
    guard: &SessionGuard,
    generation: &Generation,
    kernel: &Kernel,
    allow: impl FnOnce(&Weight) -> Result<()>,
) -> Result<Kept> {
    let (language, revision) = (generation.language, *generation.last_revision.lock());
    if let Some(kept) = generation.kept.lock().clone().filter(|kept| kept.revision == revision) {
        return Ok(kept);
    }
    let progress = Progress::new(guard, language, Transfer::Saving, 0);
    let failed =
        |error: Error| Error::unavailable(format!("The {language} variables were not saved. {}", error.message));
    let work = async {
        let weight = kernel.weigh().await.map_err(failed)?;
        allow(&weight)?;
        progress.total.store(weight.size as u64, Relaxed);
        let (shared, done) = (guard.shared.clone(), progress.done.clone());
        let saving = kernel.save(&generation.cache, move |stream| {
            // What a failed save wrote may be all the room that the disk had.
            shared.store.write_chunks(stream, &done).inspect_err(|_| drop(shared.store.sweep_chunks()))
        });
        Ok((weight, saving.await.inspect_err(|_| sweep(guard)).map_err(failed)?))
    };
    let (weight, (omissions, chunks)) =
        progress.show(work).await?.ok_or_else(|| failed(Error::denied("You skipped it.")))?;
    let lineage = generation.lineage.lock().clone();
    let provenance = SnapshotOrigin { revision, lineage, runtime: runtime(kernel), unsaved: omissions.names };
    let store = &guard.shared.store;
    let added =
        guard.agent.kernels.unless_stopped(generation, || store.add_snapshot(&guard.id, language, &provenance, chunks));
    sweep(guard);
    let kept = Kept { id: added?, revision, unsaved: provenance.unsaved, notice: joined(omissions.notes) };
    // A thread can change the variables with no cell.
    *generation.kept.lock() = (!weight.is_working).then(|| kept.clone());
    generation.report.lock().snapshot = store.last_snapshot(&guard.id, language)?.map(|last| last.record);
    refresh_offers(guard, generation)?;
    Ok(kept)
}

pub fn lie_down(guard: &SessionGuard, generation: &Generation, kept: &Kept) -> Result<()> {
    let (store, language) = (&guard.shared.store, generation.language);
    guard.agent.kernels.unless_stopped(generation, || {
        let news = loss_news(language, &kept.unsaved);
        store.record_sleep(&guard.id, language, kept.notice.as_deref(), news.as_deref())?;
        generation.stop.cancel();
        Ok(())
    })
}

/// What the model is told of a snapshot that left these out.
pub fn loss_news(language: Language, unsaved: &[String]) -> Option<String> {
    let (fate, names) = (fate(language), listed(unsaved));
    (!unsaved.is_empty()).then(|| {
        format!(
            "The {language} kernel slept and kept its state, except these, now {fate}: {names}. Run the code that \
             made them again before you rely on them."
        )
    })
}

/// When the variables cannot pass to a new sandbox, the old kernel keeps them. Returns the error for the waiting cell.
pub fn keep_old_kernel(guard: &SessionGuard, new: &Generation, old: &Arc<Generation>, cause: Error) -> Error {
    let message = format!(
        "The next cell needs a new sandbox, so the kernel must save its variables first. {} They are still in the \
         kernel. Run the cell again, or restart the kernel to go on without them.",
        cause.message
    );
    if old.is_usable() && !new.stop.is_cancelled() {
        guard.agent.kernels.reinstate(guard, old.clone());
        old.set_notice(guard, Some(message.clone()));
    }
    Error::unavailable(message)
}

pub fn runtime(kernel: &Kernel) -> String {
    let environment = kernel.environment();
    format!("{} at \"{}\"", environment.runtime_version, environment.interpreter)
}
