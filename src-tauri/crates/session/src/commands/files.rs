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

pub async fn cancel_add_files(_: &App, _: InSession) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn paste_file(_: &App, _: PasteFile) -> Result<assay_protocol::AddedFiles> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn read_bytes(_: &App, _: ReadBytes) -> Result<assay_protocol::FilePart> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn read_text(_: &App, _: OnVersion) -> Result<assay_protocol::TextFile> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn save_text(_: &App, _: SaveText) -> Result<assay_protocol::TextFile> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn rename_file(_: &App, _: RenameFile) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn trash_file(_: &App, _: OnFile) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn watch_files(_: &App, _: WatchFiles) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
