//! Reproducing a file from the cells that made it, here or as an exported script.

use std::path::Path;

use assay_history::replay::Width;
use assay_protocol::{Empty, Error, Exported, Page, Reproduction, Result, Slice, Verdict, params::*};

use crate::{App, app::Shared, replay};

pub async fn get_slice(app: &App, params: OnVersion) -> Result<Slice> {
    let live = app.live(&params.session_id)?;
    let record = replay::record(&live, &params.path, params.version).await?;
    app.shared.blocking(move |_| Ok(record.slice(&record.plan(Width::Narrow)))).await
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

pub async fn export_slice(app: &App, params: ExportSlice) -> Result<Exported> {
    let live = app.live(&params.session_id)?;
    let record = replay::record(&live, &params.path, params.version).await?;
    let export = move |Shared { store, .. }: &Shared| {
        let last = store.reproduction(&live.id, &record.artifact.path, record.artifact.version)?;
        let proven = last.filter(|it| matches!(it.verdict, Verdict::Identical | Verdict::Close));
        let mut plans = Width::IN_TURN.into_iter().map(|width| record.plan(width));
        let known = proven.as_ref().and_then(|it| plans.find(|plan| record.slice(plan).cell_ids == it.cell_ids));
        let plan = known.unwrap_or_else(|| record.plan(Width::Narrow));
        let sources = replay::sources(&live, &record, &plan)?;
        let workspaces = assay_history::replay::workspaces(store, &live.id)?;
        let mut exported =
            assay_history::replay::export(store, &record, &plan, &sources, &workspaces, params.to.as_ref())?;
        if proven.is_none() {
            exported
                .notes
                .push("No replay has shown that these cells give the file. Reproduce it to check.".to_owned());
        }
        Ok(exported)
    };
    app.shared.blocking(export).await
}

impl App {
    /// The session whose cell last wrote this file on disk, and the file's path in its workspace.
    pub fn session_that_wrote(&self, file: &Path) -> Result<(String, String)> {
        let (store, real) = (&self.shared.store, file.canonicalize().unwrap_or_default());
        let is_there = |(id, path): &(String, String)| {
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
