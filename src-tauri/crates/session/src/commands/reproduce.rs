//! reproduce.

use assay_protocol::{Page, Result, params::*};

use crate::App;

pub async fn get_slice(_: &App, _: OnVersion) -> Result<assay_protocol::Slice> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn reproduce(_: &App, _: OnVersion) -> Result<assay_protocol::Reproduction> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn cancel_reproduce(_: &App, _: InSession) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn list_reproductions(_: &App, _: ListInSession) -> Result<Page<assay_protocol::Reproduction>> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn export_slice(_: &App, _: ExportSlice) -> Result<assay_protocol::Exported> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
