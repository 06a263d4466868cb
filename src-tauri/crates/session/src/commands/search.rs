//! Full-text search across sessions.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn list_hits(_: &App, _: ListHits) -> Result<Page<Hit>> {
    Err(Error::unavailable("PLACEHOLDER"))
}
