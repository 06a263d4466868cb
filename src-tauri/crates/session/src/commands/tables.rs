//! Table files: their pages, their summaries, and the user's corrections.

use assay_protocol::{Empty, Result, Table, TableSummary, params::*};
use assay_workspace::tables::{DEFAULT_ROWS, TableFile, View, check_reading};

use crate::{
    App,
    shared::Shared,
    tables::{correction, count_announcer, stored_path},
};

pub async fn preview_table(app: &App, params: PreviewTable) -> Result<Table> {
    let live = &*app.live(&params.session_id)?;
    let PreviewTable { path, offset, limit, sheet, sort, filters, search, .. } = params;
    let view = View { sort, filters: filters.unwrap_or_default(), search: search.unwrap_or_default() };
    let workspace = live.workspace()?;
    let page = (offset.unwrap_or(0), limit.unwrap_or(DEFAULT_ROWS));
    let correction = correction(live, &workspace, &path, sheet)?;
    let announce = count_announcer(live, &path);
    let read = move |shared: &Shared| {
        shared.tables.preview(&TableFile { workspace: &workspace, path: &path, correction }, &view, page, announce)
    };
    Ok(live.shared.blocking(read).await?.table)
}

pub async fn summarise_table(app: &App, params: SummariseTable) -> Result<TableSummary> {
    let live = app.live(&params.session_id)?;
    let SummariseTable { path, sheet, .. } = params;
    let workspace = live.workspace()?;
    let correction = correction(&live, &workspace, &path, sheet)?;
    let announce = count_announcer(&live, &path);
    let read = move |shared: &Shared| {
        shared.tables.summarise(&TableFile { workspace: &workspace, path: &path, correction }, announce)
    };
    app.shared.blocking(read).await
}

pub async fn set_reading(app: &App, params: SetReading) -> Result<Empty> {
    check_reading(&params.reading)?;
    let workspace = app.acquire(&params.session_id)?.workspace()?;
    let store = move |shared: &Shared| {
        workspace.open_file(&params.path)?;
        shared.store.set_reading(&params.session_id, &stored_path(&workspace, &params.path), &params.reading)
    };
    app.shared.blocking(store).await.map(|()| Empty {})
}
