//! Notebooks, reports and session packages, in and out.

use std::path::Path;

use assay_history::{package, report};
use assay_protocol::{Exported, Result, Session, params::*};
use assay_store::Store;
use assay_workspace::Workspace;

use super::sessions::{new_session, with_cells};
use crate::{App, app::Shared};

pub async fn import_notebook(app: &App, ImportFile { path, project_id }: ImportFile) -> Result<Session> {
    let import = move |shared: &Shared| {
        let path = Path::new(&path);
        let cells = assay_workspace::read_cells(path)?;
        let name = path.file_stem().map(|name| name.to_string_lossy().into_owned());
        with_cells(shared, CreateSession { name, project_id, workspace: None }, cells)
    };
    app.welcome(app.shared.blocking(import).await?)
}

pub async fn export_notebook(app: &App, params: ExportNotebook) -> Result<Exported> {
    let ExportNotebook { session_id, path, everything } = params;
    app.live(&session_id)?.settle()?;
    let everything = everything.unwrap_or(false);
    app.shared
        .blocking(move |shared| report::export_notebook(&shared.store, &session_id, path.as_ref(), everything))
        .await
}

pub async fn export_report(app: &App, params: OnFile) -> Result<Exported> {
    export(app, params, report::export_report).await
}

pub async fn export_session(app: &App, params: OnFile) -> Result<Exported> {
    export(app, params, package::export_session).await
}

pub async fn import_session(app: &App, ImportFile { path, project_id }: ImportFile) -> Result<Session> {
    let project_id = new_session(CreateSession { project_id, ..CreateSession::default() })?.project_id;
    let import = move |shared: &Shared| package::import_session(&shared.store, path.as_ref(), &project_id);
    app.welcome(app.shared.blocking(import).await?)
}

async fn export(
    app: &App,
    OnFile { session_id, path }: OnFile,
    write: fn(&Store, &str, &Workspace, &Path) -> Result<Exported>,
) -> Result<Exported> {
    let live = app.live(&session_id)?;
    live.settle()?;
    let workspace = live.workspace()?;
    app.shared.blocking(move |shared| write(&shared.store, &session_id, &workspace, path.as_ref())).await
}
