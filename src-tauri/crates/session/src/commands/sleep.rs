//! Putting a kernel to sleep, and bringing back its last checkpoint.

use assay_protocol::{Empty, Error, Kernel, PageRequest, Recovered, Result, TerminalState, params::*};

use super::kernels::start;
use crate::{App, sleep};

pub async fn sleep_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    let (kernels, ticket) = (&claim.desk.kernels, claim.desk.queue.pause(language));
    let work = async {
        let Some(generation) = kernels.current(language) else { return Ok(()) };
        if let Ok(kernel) = generation.started().await {
            let _turn = generation.turn.lock().await;
            if generation.is_usable() {
                let slept = sleep::fall_asleep(&claim, &generation, &kernel).await;
                slept.inspect_err(|error| generation.set_notice(&claim, Some(error.message.clone())))?;
            }
        }
        generation.ended().await;
        Ok(())
    };
    sleep::in_turn(&ticket, work).await?;
    Ok(kernels.status(&claim, language))
}

/// Takes no claim, which a quit would refuse.
pub async fn skip_snapshot(app: &App, params: OnKernel) -> Result<Empty> {
    let (live, language) = (app.live(&params.session_id)?, params.language.unwrap_or_default());
    live.root.kernels.skip_transfer(language);
    if let Some(generation) = live.root.kernels.current(language).filter(|_| live.closing.is_cancelled()) {
        generation.cancel();
    }
    Ok(Empty {})
}

pub async fn recover_kernel(app: &App, params: OnKernel) -> Result<Recovered> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    let (store, kernels) = (&app.shared.store, &claim.desk.kernels);
    if claim.desk.queue.has(language) {
        return Err(Error::busy(format!("The {language} kernel is at work. Wait for it, or interrupt it.")));
    }
    let last = store.last_snapshot(&claim.id, language)?.ok_or_else(|| {
        Error::not_found(format!("The {language} kernel has no checkpoint to go back to. Run its cells again."))
    })?;
    let mut since = store.outline(&claim.id)?;
    since.retain(|cell| cell.language == language && cell.revision > Some(last.since));
    since.sort_by_key(|cell| cell.revision);

    let ended = kernels.replace(&claim, language, |store| store.set_asleep(&claim.id, language, true, None))?;
    let kernel = start(&claim, language, ended).await?;
    sleep::keep_lineage(&claim, language)?;
    if !since.is_empty() {
        let news =
            format!("The user restored the {language} variables from a checkpoint: what later cells set is gone.");
        store.add_kernel_news(&claim.id, language, &news)?;
    }
    // Running it again would end this kernel too.
    let mut fatal = store.attempts(&claim.id, PageRequest::ALL)?.items;
    fatal.retain(|attempt| attempt.terminal_state == Some(TerminalState::WorkerDied));
    since.retain(|cell| fatal.iter().all(|attempt| attempt.cell_id != cell.cell_id));
    Ok(Recovered { kernel, entry_ids: since.into_iter().map(|cell| cell.entry_id).collect() })
}
