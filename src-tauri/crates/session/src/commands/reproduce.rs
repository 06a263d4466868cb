//! Reproducing a file from the cells that made it, here or as an exported script.

use std::path::Path;

use assay_protocol::{Empty, Error, Exported, Page, Reproduction, Result, ScriptContents, SessionId, Slice, params::*};

use crate::{App, replay};

pub async fn get_slice(app: &App, params: OnVersion) -> Result<Slice> {
    let live = app.live(&params.session_id)?;
    let record = replay::record(&live, &params.path, params.version).await?;
    app.shared
        .blocking(move |_| Ok(record.slice(&record.adjusted_plan(&replay::known_adjustment(&live, &record)?))))
        .await
}

pub async fn reproduce(app: &App, params: OnVersion) -> Result<Reproduction> {
    let live = app.live(&params.session_id)?;
    replay::reproduce(&live, &params.path, params.version).await
}

pub async fn cancel_reproduce(app: &App, params: InSession) -> Result<Empty> {
    app.live(&params.session_id)?.replays.cancel();
    Ok(Empty {})
}

pub async fn list_reproductions(app: &App, params: ListInSession) -> Result<Page<Reproduction>> {
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| store.reproductions(id, page)).await
}

pub async fn check_slice(app: &App, params: OnVersion) -> Result<ScriptContents> {
    replay::script::list(&app.live(&params.session_id)?, &params.path, params.version).await
}

pub async fn export_slice(app: &App, params: ExportSlice) -> Result<Exported> {
    replay::script::export(&app.live(&params.session_id)?, &params.path, params.version, params.to.into()).await
}

impl App {
    /// The session whose cell last wrote this file on disk, and the file's path in its workspace.
    pub fn session_that_wrote(&self, file: &Path) -> Result<(SessionId, String)> {
        let store = &self.shared.store;
        let real = file.canonicalize().unwrap_or_default();
        let is_there = |(id, path): &(SessionId, String)| {
            store.session(id).is_ok_and(|row| same_file::is_same_file(row.workspace.join(path), &real).unwrap_or(false))
        };
        store.sessions_that_wrote(&real.to_string_lossy().replace('\\', "/"))?.into_iter().find(is_there).ok_or_else(
            || {
                Error::not_found(format!(
                    "No session has a cell that wrote \"{}\". Check the path, or name the session with --session.",
                    file.display()
                ))
            },
        )
    }
}
