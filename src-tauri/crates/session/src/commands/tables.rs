//! Table files: their pages, their summaries, and the user's corrections.

use std::{path::Path, sync::Arc};

use assay_protocol::{Empty, EventKind, Reading, Result, Table, TableSummary, params::*};
use assay_workspace::{
    Workspace,
    tables::{DEFAULT_ROWS, Preview, TableFile, View, check_reading},
};

use crate::{App, app::Shared, live::LiveSession};

pub async fn preview_table(app: &App, params: PreviewTable) -> Result<Table> {
    let live = &*app.live(&params.session_id)?;
    let PreviewTable { path, offset, limit, sheet, sort, filters, search, .. } = params;
    let view = View { sort, filters: filters.unwrap_or_default(), search: search.unwrap_or_default() };
    let (workspace, page) = (live.workspace()?, (offset.unwrap_or(0), limit.unwrap_or(DEFAULT_ROWS)));
    let (correction, announce) = (correction(live, &workspace, &path, sheet)?, announcement(live, &path));
    let read = move |shared: &Shared| {
        shared.tables.preview(&TableFile { workspace: &workspace, path: &path, correction }, &view, page, announce)
    };
    Ok(live.shared.blocking(read).await?.table)
}

/// For the model and for cells, whose pandas call must fit every row.
pub(crate) async fn preview(live: &LiveSession, params: PreviewTable) -> Result<Preview> {
    let PreviewTable { path, limit, sheet, .. } = params;
    let workspace = live.workspace()?;
    let correction = correction(live, &workspace, &path, sheet)?;
    let announce = announcement(live, &path);
    let read = move |shared: &Shared| {
        let table = TableFile { workspace: &workspace, path: &path, correction };
        shared.tables.preview_once_counted(&table, limit.unwrap_or(DEFAULT_ROWS), announce)
    };
    live.shared.blocking(read).await
}

pub async fn summarise_table(app: &App, params: SummariseTable) -> Result<TableSummary> {
    let (live, SummariseTable { path, sheet, .. }) = (app.live(&params.session_id)?, params);
    let workspace = live.workspace()?;
    let (correction, announce) = (correction(&live, &workspace, &path, sheet)?, announcement(&live, &path));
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

/// A correction that names a sheet says nothing about the others.
fn correction(live: &LiveSession, workspace: &Workspace, path: &str, sheet: Option<String>) -> Result<Reading> {
    let stored = live.shared.store.readings(&live.id)?.remove(&stored_path(workspace, path)).unwrap_or_default();
    Ok(match sheet {
        None => stored,
        Some(_) if stored.sheet.is_none() || stored.sheet == sheet => Reading { sheet, ..stored },
        Some(_) => Reading { sheet, ..Reading::default() },
    })
}

/// One spelling for a file, be it `./a.csv` or absolute.
fn stored_path(workspace: &Workspace, path: &str) -> String {
    let inside = Path::new(path).strip_prefix(workspace.root()).unwrap_or(Path::new(path));
    inside.iter().filter(|part| *part != ".").map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A count holds neither the session nor the app open.
fn announcement(live: &LiveSession, path: &str) -> impl FnOnce(u64) + Send + use<> {
    let (shared, scope, path) = (Arc::downgrade(&live.shared), live.scope(), path.to_owned());
    move |row_count| {
        if let Some(shared) = shared.upgrade() {
            shared.events.emit(&scope, EventKind::TableCounted { path, row_count });
        }
    }
}
