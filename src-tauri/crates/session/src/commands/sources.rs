//! What a session retrieved, and its bibliography.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn list_sources(_: &App, _: ListInSession) -> Result<Page<Source>> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn export_bibtex(_: &App, _: ExportBibtex) -> Result<Exported> {
    Err(Error::unavailable("PLACEHOLDER"))
}
