//! Gives a new process the variables that its kernel sleeps in.

use assay_kernel::{Kernel, Omissions};
use assay_protocol::{Error, Language, Result, Transfer};
use assay_store::snapshots::LastSnapshot;

use super::{
    Report,
    progress::Progress,
    refresh_offers,
    report::{fate, joined, listed},
    saving::runtime,
};
use crate::{
    generation::{Generation, Kept},
    live::SessionGuard,
};

const SKIPPED: &str = "You skipped the wake, so the kernel began empty. Its snapshot can be recovered.";

/// False if the user skipped it: this process is then half loaded, and must make way for another.
pub async fn wake(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) -> Result<bool> {
    let (store, language, kernels) = (&guard.shared.store, generation.language, &guard.agent.kernels);
    if !kernels.can_sleep(guard) {
        return Ok(true);
    }
    let last = store.last_snapshot(&guard.id, language)?;
    generation.descend_from(last.as_ref());
    refresh_offers(guard, generation)?;
    if let Some(notice) = store.unsaved_quit(&guard.id, language)? {
        store.set_unsaved_quit(&guard.id, language, None)?;
        if !last.as_ref().is_some_and(|last| last.is_asleep) {
            generation.report.lock().notice = Some(notice);
        }
    }
    let Some(last) = last.filter(|last| last.is_asleep) else { return Ok(true) };

    let progress = Progress::new(guard, language, Transfer::Waking, last.record.size);
    let (shared, id, done) = (guard.shared.clone(), last.id.clone(), progress.done.clone());
    let loading = kernel.load(&generation.cache, move |stream| shared.store.read_chunks(&id, stream, &done));
    let loaded = progress.show(loading).await;
    let (before, now) = (&last.provenance.runtime, runtime(kernel));
    let change = (*before != now).then(|| format!("They were saved by {language} {before}, and this is {now}."));
    // From here the kernel can move on, so a crash must not find it asleep.
    let record = |failure: Option<&str>, news: Option<&str>| {
        kernels.unless_stopped(generation, || store.record_wake(&last.id, failure, news))
    };
    match loaded {
        Ok(Some(omissions)) => {
            let notice = notice(generation.language, &omissions, change);
            record(None, notice.as_deref())?;
            report_wake(guard, generation, last, &omissions.names, notice).map(|()| true)
        }
        Ok(None) => {
            record(None, None)?;
            generation.report.lock().notice = Some(SKIPPED.to_owned());
            Ok(false)
        }
        Err(error) => {
            let cause = joined([error.message].into_iter().chain(change)).unwrap_or_default();
            let failure = format!("The {language} variables could not be woken. {cause}");
            record(Some(&failure), None)?;
            Err(Error::unavailable(format!(
                "{failure} The snapshot is kept, and can be recovered. The next cell starts an empty kernel."
            )))
        }
    }
}

/// What the user and the model are told of a wake. `None` if everything came back as it was.
fn notice(language: Language, omissions: &Omissions, change: Option<String>) -> Option<String> {
    let lost = &omissions.names;
    let loss = (!lost.is_empty()).then(|| {
        format!("After the wake, these parts of the {language} state are {}: {}.", fate(language), listed(lost))
    });
    let change = change.map(|change| format!("The variables woke in another environment. {change}"));
    joined(loss.into_iter().chain(change).chain(omissions.notes.iter().cloned()))
}

fn report_wake(
    guard: &SessionGuard,
    generation: &Generation,
    last: LastSnapshot,
    lost: &[String],
    notice: Option<String>,
) -> Result<()> {
    let mut report = Report::of(guard, generation.language, &last);
    report.add_unsaved(guard, generation.language, lost);
    report.notice = notice;
    *generation.report.lock() = report;
    *generation.kept.lock() =
        Some(Kept { id: last.id, revision: last.provenance.revision, unsaved: Vec::new(), notice: None });
    refresh_offers(guard, generation)
}
