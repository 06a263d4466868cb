//! figures.

use assay_protocol::{Result, params::*};

use crate::App;

pub async fn export_figure(_: &App, _: ExportFigure) -> Result<assay_protocol::Exported> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn comment_on_figure(_: &App, _: CommentOnFigure) -> Result<assay_protocol::Turn> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
