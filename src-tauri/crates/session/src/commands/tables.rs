//! tables.

use assay_protocol::{Result, params::*};

use crate::App;

pub async fn preview_table(_: &App, _: PreviewTable) -> Result<assay_protocol::Table> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn summarise_table(_: &App, _: SummariseTable) -> Result<assay_protocol::TableSummary> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn set_reading(_: &App, _: SetReading) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
