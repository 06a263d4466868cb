//! Putting a kernel to sleep, and bringing back or discarding a checkpoint.

use assay_protocol::{Empty, Error, Kernel, PageRequest, Recovered, Result, TerminalState, params::*};

use super::kernels::start;
use crate::{App, sleep};

pub async fn sleep_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (guard, language) = (app.acquire(&params.session_id)?, params.language.unwrap_or_default());
    let (kernels, ticket) = (&guard.agent.kernels, guard.agent.queue.pause(language));
    let work = async {
        let Some(generation) = kernels.current(language) else { return Ok(()) };
        if let Ok(kernel) = generation.started().await {
            let _turn = generation.turn.lock().await;
            if generation.is_usable() {
                let slept = sleep::fall_asleep(&guard, &generation, &kernel).await;
                slept.inspect_err(|error| generation.set_notice(&guard, Some(error.message.clone())))?;
            }
        }
        generation.ended().await;
        Ok(())
    };
    sleep::in_turn(&ticket, work).await?;
    Ok(kernels.status(&guard, language))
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

pub async fn recover_kernel(app: &App, params: RecoverKernel) -> Result<Recovered> {
    let (guard, language) = (app.acquire(&params.session_id)?, params.language.unwrap_or_default());
    let (store, kernels) = (&app.shared.store, &guard.agent.kernels);
    if guard.agent.queue.has(language) {
        return Err(Error::busy(format!("The {language} kernel is at work. Wait for it, or interrupt it.")));
    }
    let last = sleep::choose_snapshot(&guard, language, params.snapshot_id.as_ref()).await?;
    let mut since = store.outline(&guard.id)?;
    since.retain(|cell| cell.language == language && cell.revision > Some(last.since));
    since.sort_by_key(|cell| cell.revision);

    // The save of the present variables must not push this snapshot out.
    store.hold_snapshot(&guard.id, &last.id)?;
    let replaced = sleep::keep_present_variables(&guard, language, &last)
        .await
        .and_then(|()| kernels.replace(&guard, language, |store| store.recover_snapshot(&guard.id, language, &last)));
    sleep::release(&guard, &last.id)?;
    let ended = replaced?;
    let kernel = start(&guard, language, ended).await?;
    sleep::keep_lineage(&guard, language)?;
    if !since.is_empty() {
        let news =
            format!("The user restored the {language} variables from a checkpoint: what later cells set is gone.");
        store.add_kernel_note(&guard.id, language, &news)?;
    }
    if let Some(news) = sleep::loss_news(language, &last.provenance.unsaved) {
        store.add_kernel_note(&guard.id, language, &news)?;
    }
    // Running it again would end this kernel too.
    let mut fatal = store.attempts(&guard.id, PageRequest::ALL)?.items;
    fatal.retain(|attempt| attempt.terminal_state == Some(TerminalState::WorkerDied));
    since.retain(|cell| fatal.iter().all(|attempt| attempt.cell_id != cell.cell_id));
    Ok(Recovered { kernel, entry_ids: since.into_iter().map(|cell| cell.entry_id).collect() })
}

pub async fn discard_snapshot(app: &App, params: DiscardSnapshot) -> Result<Kernel> {
    let (guard, language) = (app.acquire(&params.session_id)?, params.language.unwrap_or_default());
    let kernels = &guard.agent.kernels;
    let id = params.snapshot_id;
    if !kernels.status(&guard, language).recoverable.iter().any(|offer| offer.snapshot_id == id) {
        return Err(Error::not_found(format!("The {language} kernel has no recoverable snapshot {id:?}.")));
    }
    app.shared.store.discard_snapshot(&guard.id, &id)?;
    sleep::sweep(&guard);
    if let Some(generation) = kernels.current(language) {
        generation.report.lock().snapshot.take_if(|snapshot| snapshot.snapshot_id == id);
        sleep::refresh_offers(&guard, &generation)?;
    }
    kernels.announce(&guard, language);
    Ok(kernels.status(&guard, language))
}
