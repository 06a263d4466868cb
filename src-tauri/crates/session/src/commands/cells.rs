//! Running cells, and reading their history.

use std::collections::HashSet;

use assay_history::tries::is_failed_try;
use assay_kernel::KernelRequest;
use assay_protocol::{
    Activity, Attempt, Cell, CellId, CellKind, Empty, Entry, EventKind, Language, Origin, Page, PageRequest, RanCell,
    RanCells, Result, limits, params::*,
};
use assay_store::NewCell;
use assay_workspace::notebooks::{MAY_FAIL_TAG, SKIP_TAG};
use futures_util::future::{OptionFuture, join_all};

use crate::{
    App, cell_openings,
    chunks::{self, Document},
    entries::show_progress,
    kernels,
    live::SessionGuard,
    runner::QueuedCell,
    staleness,
};

pub async fn run_repl(app: &App, params: RunRepl) -> Result<RanCell> {
    limits::check_text("cell", &params.code)?;
    let guard = app.acquire(&params.session_id)?;
    let language = params.language.map_or_else(|| guard.tied_language(), Ok)?;
    guard.set_opening(|| cell_openings::of_code(language, &params.code))?;
    let new = NewCell::by_user(CellKind::Code, language, params.code);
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
    let is_whole = params.entry_ids.is_none();
    let entries = match params.entry_ids {
        Some(ids) => ids.iter().map(|id| app.shared.store.entry(&guard.id, id)).collect::<Result<_>>()?,
        None => entries_of_whole_run(&guard)?,
    };
    run_entries(&guard, entries, is_whole, params.restart == Some(true)).await
}

pub async fn run_stale(app: &App, params: InSession) -> Result<RanCells> {
    let guard = app.acquire(&params.session_id)?;
    let mut entries = entries_of_whole_run(&guard)?;
    let runnable: HashSet<_> = entries.iter().map(|entry| &entry.entry_id).collect();
    let mut outline = app.shared.store.outline(&guard.id)?;
    outline.retain(|cell| runnable.contains(&cell.entry_id));
    let wanted = staleness::entries_to_rerun(&guard, &outline)?;
    // A cell depends only on those above it, so the notebook's order is the order of dependence.
    entries.retain(|entry| wanted.contains(&entry.entry_id));
    run_entries(&guard, entries, false, false).await
}

/// They come without their outputs, which a run replaces.
fn entries_of_whole_run(guard: &SessionGuard) -> Result<Vec<Entry>> {
    let store = &guard.shared.store;
    let undone = HashSet::<CellId>::from_iter(store.undone_cells(&guard.id)?);
    let mut all = store.light_notebook(&guard.id, PageRequest::ALL, Some(0))?.items;
    all.retain(|entry| !undone.contains(&entry.cell.cell_id) && !has_tag(entry, SKIP_TAG));
    Ok(all)
}

fn has_tag(entry: &Entry, tag: &str) -> bool {
    entry.tags.iter().any(|own| own == tag)
}

async fn run_entries(
    guard: &SessionGuard,
    mut entries: Vec<Entry>,
    is_whole: bool,
    restarts: bool,
) -> Result<RanCells> {
    let store = &guard.shared.store;
    let switches = chunks::inline_switches(guard, &entries)?;
    let mut seen = HashSet::new();
    entries.retain(|entry| entry.cell.kind == CellKind::Code && seen.insert(entry.entry_id.clone()));
    if let Some(Entry { cell, .. }) = entries.first() {
        guard.set_opening(|| cell_openings::of_code(cell.language, &cell.code))?;
    }
    let mut may_fail = HashSet::new();
    for entry in &entries {
        // The cells after a mistake of the agent's were written to follow it, and may use what it made before it failed.
        if has_tag(entry, MAY_FAIL_TAG) || is_failed_try(store, &guard.id, &entry.cell)? {
            may_fail.insert(entry.entry_id.clone());
        }
    }
    let mut entries = entries.into_iter().map(|entry| with_fresh_cell(guard, entry)).collect::<Result<Vec<_>>>()?;
    let unlisted: HashSet<CellId> = switches.iter().map(|switch| switch.cell.cell_id.clone()).collect();
    for switch in switches {
        entries.insert(entries.iter().take_while(|entry| entry.position <= switch.position).count(), switch);
    }
    let document = Document::of_run(guard, &entries, is_whole, restarts)?;

    let stopping = restarts.then(|| kernels::stop_all(guard));
    let setup = document.params_cell.map(|cell| QueuedCell::unlisted(guard, guard.scope(), cell, true));
    let queue = |(entry, chunk): (Entry, _)| {
        let is_allowed_to_fail = may_fail.contains(&entry.entry_id);
        let mut queued = if unlisted.contains(&entry.cell.cell_id) {
            QueuedCell::unlisted(guard, guard.scope(), entry.cell, true)
        } else {
            QueuedCell::new(guard, guard.scope(), entry, true)
        };
        queued.may_fail = is_allowed_to_fail;
        queued.chunk = chunk;
        queued
    };
    let queued: Vec<_> = entries.into_iter().zip(document.chunks).map(queue).collect();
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
