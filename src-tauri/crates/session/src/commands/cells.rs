//! Running cells, and reading their history.

use assay_history::tries::is_failed_try;
use assay_kernel::KernelRequest;
use assay_protocol::{
    Activity, Attempt, Cell, CellId, CellKind, Empty, Entry, EventKind, Language, Origin, Page, PageRequest, RanCell,
    RanCells, Result, limits, params::*,
};
use assay_store::NewCell;
use futures_util::future::{OptionFuture, join_all};

use crate::{
    App,
    chunks::{self, Document},
    kernels,
    live::{LiveSession, SessionGuard},
    runner::QueuedCell,
};

pub async fn run_repl(app: &App, params: RunRepl) -> Result<RanCell> {
    limits::check_text("cell", &params.code)?;
    let guard = app.acquire(&params.session_id)?;
    guard.set_opening(&params.code)?;
    let new = NewCell::by_user(CellKind::Code, params.language.unwrap_or_default(), params.code);
    // Python's worker can compile the cell while that is being stored.
    if new.language == Language::Python
        && let Some(kernel) = kernels::running(&guard, new.language)
    {
        kernel.send(KernelRequest::Prepare(new.code.clone()));
    }
    let in_run = params.skip_after_error == Some(true);
    if params.scratch == Some(true) {
        let cell = app.shared.store.add_cell(&guard.id, NewCell { is_aside: true, ..new })?;
        guard.emit(EventKind::CellQueued { cell: cell.clone() });
        return Ok(RanCell { cell: QueuedCell::unlisted(&guard, guard.scope(), cell, in_run).run().await?.cell });
    }
    let entry = app.shared.store.insert_cell(&guard.id, new, None)?.entry;
    Ok(RanCell { cell: QueuedCell::new(&guard, guard.scope(), entry, in_run).run().await?.cell })
}

pub async fn run_cells(app: &App, params: RunCells) -> Result<RanCells> {
    let guard = app.acquire(&params.session_id)?;
    let store = &app.shared.store;
    let is_whole = params.entry_ids.is_none();
    let mut entries = match params.entry_ids {
        Some(ids) => ids.iter().map(|id| store.entry(&guard.id, id)).collect::<Result<_>>()?,
        None => {
            let undone = std::collections::HashSet::<CellId>::from_iter(store.undone_cells(&guard.id)?);
            let mut all = store.notebook(&guard.id, PageRequest::ALL)?.items;
            all.retain(|entry| !undone.contains(&entry.cell.cell_id));
            all
        }
    };
    let mut seen = std::collections::HashSet::new();
    entries.retain(|entry| entry.cell.kind == CellKind::Code && seen.insert(entry.entry_id.clone()));
    entries.first().map(|entry| guard.set_opening(&entry.cell.code)).transpose()?;
    // The cells after a mistake of the agent's were written to follow it, and may use what it made before it failed.
    let tries = entries.iter().map(|entry| is_failed_try(store, &guard.id, &entry.cell)).collect::<Result<Vec<_>>>()?;
    let entries = entries.into_iter().map(|entry| with_fresh_cell(&guard, entry)).collect::<Result<Vec<_>>>()?;
    let document = Document::of_run(&guard, &entries, is_whole, params.restart == Some(true))?;

    let stopping = (params.restart == Some(true)).then(|| kernels::stop_all(&guard));
    let setup = document.params_cell.map(|cell| QueuedCell::unlisted(&guard, guard.scope(), cell, true));
    let mut queued: Vec<_> =
        entries.into_iter().map(|entry| QueuedCell::new(&guard, guard.scope(), entry, true)).collect();
    for ((cell, is_try), chunk) in queued.iter_mut().zip(tries).zip(document.chunks) {
        cell.may_fail = is_try;
        cell.chunk = chunk;
    }
    let restarted = OptionFuture::from(stopping).await.transpose();
    if restarted.is_err() {
        // The old variables would wake under these cells.
        guard.agent.runtime.queue().withdraw_runs();
    }
    let (setup, ran) =
        tokio::join!(join_all(setup.map(QueuedCell::run)), join_all(queued.into_iter().map(QueuedCell::run_as_part)));
    restarted?;
    setup.into_iter().try_for_each(|result| chunks::check_params(&result?.cell))?;
    let ran = ran.into_iter().collect::<Result<Vec<_>>>()?;
    let is_complete = ran.iter().all(|(_, goes_on)| *goes_on);
    Ok(RanCells { cells: ran.into_iter().map(|(result, _)| result.cell).collect(), is_complete })
}

/// A cell is one run, so the entry gets a new one unless the user's own is still waiting for its first.
fn with_fresh_cell(guard: &SessionGuard, entry: Entry) -> Result<Entry> {
    let cell = &entry.cell;
    let is_unused = cell.status.is_none() && cell.state_revision.is_none() && cell.origin == Origin::User;
    if is_unused && guard.agent.runtime.queue().activity(&cell.cell_id) == Activity::Idle {
        return Ok(entry);
    }
    let new = NewCell::by_user(cell.kind, cell.language, cell.code.clone());
    guard.shared.store.replace_cell(&guard.id, entry, new)
}

pub async fn interrupt(app: &App, params: Interrupt) -> Result<Empty> {
    let live = app.live(&params.session_id)?;
    let cell_id = params.cell_id.as_ref();
    let in_children = || live.children.working().iter().any(|agent| agent.runtime.queue().interrupt(cell_id));
    let was_found = live.root.runtime.queue().interrupt(cell_id) || (cell_id.is_some() && in_children());
    if !was_found && let Some(cell_id) = cell_id {
        // A cell that has ended is no error, but an unknown one is.
        app.shared.store.cell(&live.id, cell_id)?;
    }
    Ok(Empty {})
}

pub async fn get_cell(app: &App, params: GetCell) -> Result<Cell> {
    let live = app.live(&params.session_id)?;
    let mut cell = app.read(&live.id, move |store, id| store.cell(id, &params.cell_id)).await?;
    show_progress(&live, &mut cell);
    Ok(cell)
}

pub async fn list_cells(app: &App, params: ListInSession) -> Result<Page<Cell>> {
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| store.cells(id, page)).await
}

pub async fn list_scratch(app: &App, params: ListInSession) -> Result<Page<Cell>> {
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| store.scratch_cells(id, page)).await
}

pub async fn list_attempts(app: &App, params: ListInSession) -> Result<Page<Attempt>> {
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| store.attempts(id, page)).await
}

/// Gives the running cell the outputs that it has so far.
pub fn show_progress(live: &LiveSession, cell: &mut Cell) {
    let is_running = cell.status.is_none() && cell.state_revision.is_some();
    let agent = live.children.working().into_iter().find(|agent| cell.child_id.as_ref() == Some(&agent.agent_id));
    let generation = agent.as_ref().unwrap_or(&live.root).runtime.generation(&cell.language.into());
    let generation = generation.filter(|generation| is_running && generation.last_revision == cell.state_revision);
    if let Some(kernel) = generation.and_then(|generation| generation.kernel.clone()) {
        cell.outputs = kernel.outputs_so_far();
    }
}
