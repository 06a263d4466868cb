//! Sessions that are tied to notebook files.

use assay_protocol::{Error, NotebookDiff, NotebookFile, RanCells, Result, SavedNotebook, Session, params::*};

use crate::App;

fn not_built() -> Error {
    Error::unavailable("This build cannot do that yet.")
}

pub async fn open_notebook(_: &App, _: OpenNotebook) -> Result<Session> {
    Err(not_built())
}

pub async fn save_notebook(_: &App, _: SaveNotebook) -> Result<SavedNotebook> {
    Err(not_built())
}

pub async fn get_notebook_file(_: &App, _: InSession) -> Result<Option<NotebookFile>> {
    Ok(None)
}

pub async fn resolve_conflict(_: &App, _: ResolveConflict) -> Result<NotebookFile> {
    Err(not_built())
}

pub async fn diff_notebook(_: &App, _: InSession) -> Result<NotebookDiff> {
    Err(not_built())
}

pub async fn run_stale(_: &App, _: InSession) -> Result<RanCells> {
    Err(not_built())
}
