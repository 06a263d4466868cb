//! exchange.

use assay_protocol::{Result, params::*};

use crate::App;

pub async fn import_notebook(_: &App, _: ImportFile) -> Result<assay_protocol::Session> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn export_notebook(_: &App, _: ExportNotebook) -> Result<assay_protocol::Exported> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn export_report(_: &App, _: OnFile) -> Result<assay_protocol::Exported> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn export_session(_: &App, _: OnFile) -> Result<assay_protocol::Exported> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn import_session(_: &App, _: ImportFile) -> Result<assay_protocol::Session> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
