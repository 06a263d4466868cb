//! Full-text search across sessions.

use assay_protocol::{Hit, Page, PageRequest, Result, params::ListHits};

use crate::App;

pub async fn list_hits(app: &App, ListHits { query, limit, cursor, order }: ListHits) -> Result<Page<Hit>> {
    let page = PageRequest::new(limit, cursor.as_deref(), order)?;
    app.shared.blocking(move |shared| shared.store.search(&query, page)).await
}
