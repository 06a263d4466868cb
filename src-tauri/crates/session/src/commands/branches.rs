//! branches.

use assay_protocol::{Result, params::*};

use crate::App;

pub async fn undo_turn(_: &App, _: InSession) -> Result<assay_protocol::Session> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn redo_turn(_: &App, _: InSession) -> Result<assay_protocol::Session> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn fork_session(_: &App, _: ForkSession) -> Result<assay_protocol::Session> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
