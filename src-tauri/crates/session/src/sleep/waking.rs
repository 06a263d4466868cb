//! Gives a new process the variables that its kernel sleeps in.

use assay_kernel::{Kernel, Omissions};
use assay_protocol::{Error, Result, Transfer};
use assay_store::snapshots::LastSnapshot;

use super::{
    Report,
    progress::Progress,
    report::{fate, joined, listed},
    saving::runtime,
};
use crate::{
    generation::{Generation, Kept},
    live::Claim,
};

const SKIPPED: &str =
    "You skipped the wake, so the kernel began empty. Its snapshot can be recovered until the next save.";

/// False if the user skipped it: this process is then half loaded, and must make way for another.
pub async fn wake(claim: &Claim, generation: &Generation, kernel: &Kernel) -> Result<bool> {
    let (store, language, kernels) = (&claim.shared.store, generation.language, &claim.desk.kernels);
    let last = if kernels.can_sleep(claim) { store.last_snapshot(&claim.id, language)? } else { None };
    generation.descend_from(last.as_ref());
    let Some(last) = last.filter(|last| last.is_asleep) else { return Ok(true) };

    let progress = Progress::new(claim, language, Transfer::Waking, last.record.size);
    let (shared, id, done) = (claim.shared.clone(), last.id.clone(), progress.done.clone());
    let loading = kernel.load(&generation.cache, move |stream| shared.store.read_chunks(&id, stream, &done));
    let loaded = progress.show(loading).await;
    // From here the kernel can move on, so a crash must not find it asleep.
    kernels.unless_stopped(generation, || store.set_asleep(&claim.id, language, false, None))?;
    let (before, now) = (&last.provenance.runtime, runtime(kernel));
    let change = (*before != now).then(|| format!("They were saved by {language} {before}, and this is {now}."));
    match loaded {
        Ok(Some(omissions)) => welcome(claim, generation, last, omissions, change).map(|()| true),
        Ok(None) => {
            generation.report.lock().notice = Some(SKIPPED.to_owned());
            Ok(false)
        }
        Err(error) => Err(Error::unavailable(format!(
            "The {language} variables could not be woken. {} The snapshot is kept, and can be recovered until the next \
             save. The next cell starts an empty kernel.",
            joined([error.message].into_iter().chain(change)).unwrap_or_default()
        ))),
    }
}

fn welcome(
    claim: &Claim,
    generation: &Generation,
    last: LastSnapshot,
    Omissions { names: lost, notes }: Omissions,
    change: Option<String>,
) -> Result<()> {
    let language = generation.language;
    let loss = (!lost.is_empty())
        .then(|| format!("After the wake, these {language} variables are {}: {}.", fate(language), listed(&lost)));
    loss.iter().try_for_each(|news| claim.shared.store.add_kernel_news(&claim.id, language, news))?;
    let change = change.map(|change| format!("The variables woke in another environment. {change}"));
    let mut report = Report::of(claim, language, &last);
    report.add_unsaved(claim, language, &lost);
    report.notice = joined(loss.into_iter().chain(change).chain(notes));
    *generation.report.lock() = report;
    *generation.kept.lock() =
        Some(Kept { id: last.id, revision: last.provenance.revision, unsaved: Vec::new(), notice: None });
    Ok(())
}
