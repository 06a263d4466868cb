//! Undoing a turn, and forking a session.

use assay_protocol::{Result, Session, params::*};

use super::sessions::get_session;
use crate::{App, undo};

pub async fn undo_turn(app: &App, params: InSession) -> Result<Session> {
    undo::undo(&app.claim(&params.session_id)?).await?;
    get_session(app, params).await
}

pub async fn redo_turn(app: &App, params: InSession) -> Result<Session> {
    undo::redo(&app.claim(&params.session_id)?).await?;
    get_session(app, params).await
}

pub async fn fork_session(app: &App, ForkSession { session_id, turn_id, name }: ForkSession) -> Result<Session> {
    app.welcome(undo::fork(app, &app.claim(&session_id)?, turn_id, name).await?)
}
