//! The workspace: where it is, what it holds, and copying into it.

use std::path::PathBuf;

use assay_protocol::{AddedFiles, FileEntry, Page, Result, Session, params::*};
use assay_store::SessionChange;
use assay_workspace::Workspace;

use crate::App;

pub async fn set_workspace(app: &App, params: SetWorkspace) -> Result<Session> {
    let claim = app.claim(&params.session_id)?;
    claim.change(SessionChange::Workspace(&Workspace::existing_folder(&params.path)?.to_string_lossy()))
}

pub async fn add_files(app: &App, params: AddFiles) -> Result<AddedFiles> {
    let claim = app.claim(&params.session_id)?;
    let (workspace, paths) = (claim.workspace()?, params.paths.into_iter().map(PathBuf::from).collect::<Vec<_>>());
    Ok(AddedFiles { files: app.shared.blocking(move |_| workspace.add(&paths)).await? })
}

pub async fn list_files(app: &App, params: ListFiles) -> Result<Page<FileEntry>> {
    let (workspace, page) = (app.live(&params.session_id)?.workspace()?, params.page()?);
    app.shared.blocking(move |_| Ok(page.slice(workspace.list(params.path.as_deref().unwrap_or("."))?))).await
}
