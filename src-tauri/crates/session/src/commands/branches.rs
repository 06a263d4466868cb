//! Undoing a turn, restoring what was deleted, and forking a session.

use assay_protocol::{Deletions, RestoredFiles, Result, Session, Turn, UndoneCells, params::*};

use super::sessions::get_session;
use crate::{App, undo};

pub async fn undo_turn(app: &App, params: InSession) -> Result<Session> {
    undo::undo(&app.acquire(&params.session_id)?).await?;
    get_session(app, params).await
}

pub async fn redo_turn(app: &App, params: InSession) -> Result<Session> {
    undo::redo(&app.acquire(&params.session_id)?).await?;
    get_session(app, params).await
}

pub async fn revert_unattributed(app: &App, params: RevertUnattributed) -> Result<Turn> {
    undo::revert_unattributed(&app.acquire(&params.session_id)?, &params.turn_id).await
}

pub async fn list_undone_cells(app: &App, params: InSession) -> Result<UndoneCells> {
    Ok(UndoneCells { cell_ids: app.read(&params.session_id, |store, id| store.undone_cells(id)).await? })
}

pub async fn list_deletions(app: &App, params: InSession) -> Result<Deletions> {
    Ok(Deletions { deletions: app.read(&params.session_id, |store, id| store.deletions(id)).await? })
}

pub async fn restore_deleted(app: &App, params: RestoreDeleted) -> Result<RestoredFiles> {
    undo::restore_deleted(&app.acquire(&params.session_id)?, params.cell_id.as_ref(), params.turn_id.as_ref()).await
}

pub async fn fork_session(app: &App, ForkSession { session_id, turn_id, name }: ForkSession) -> Result<Session> {
    app.announce_new(undo::fork(&app.acquire(&session_id)?, turn_id, name).await?)
}
