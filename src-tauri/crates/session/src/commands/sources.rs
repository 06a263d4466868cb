//! What a session retrieved, and its bibliography.

use assay_history::citations;
use assay_protocol::{Exported, Page, Result, Source, params::*};

use crate::{App, shared::Shared};

pub async fn list_sources(app: &App, params: ListInSession) -> Result<Page<Source>> {
    app.shared.store.sources(&app.live(&params.session_id)?.id, params.page()?)
}

pub async fn export_bibtex(app: &App, ExportBibtex { session_id, path, turn_id }: ExportBibtex) -> Result<Exported> {
    let live = app.live(&session_id)?;
    live.recover_abandoned_work()?;
    let mask = crate::secrets::mask(&live).await?;
    let export = move |shared: &Shared| {
        citations::export_bibtex(&shared.store, &session_id, turn_id.as_ref(), path.as_ref(), &mask)
    };
    app.shared.blocking(export).await
}
