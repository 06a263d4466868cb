//! Restoring or declining the backup, after a damaged store was set aside.

use std::collections::HashSet;

use assay_protocol::{EventKind, PageRequest, Result, Scope, StoreStatus, params::NoParams};
use assay_store::Store;

use crate::{App, jobs, live, shared::Shared};

pub async fn store_status(app: &App, _: NoParams) -> Result<StoreStatus> {
    Ok(app.shared.store.status())
}

pub async fn restore_backup(app: &App, _: NoParams) -> Result<StoreStatus> {
    decide(app, Store::restore_backup).await
}

pub async fn decline_backup(app: &App, _: NoParams) -> Result<StoreStatus> {
    decide(app, Store::decline_backup).await
}

/// Either choice can bring sessions back, and a backup's jobs may still be running.
async fn decide(app: &App, choice: fn(&Store) -> Result<StoreStatus>) -> Result<StoreStatus> {
    let work = move |shared: &Shared| {
        let sessions = || shared.store.sessions(PageRequest::ALL).map(|page| page.items);
        let known: HashSet<_> = sessions()?.into_iter().map(|row| row.id).collect();
        let status = choice(&shared.store)?;
        shared.events.emit(&Scope::default(), EventKind::ProjectsChanged);
        for row in sessions()?.into_iter().filter(|row| !known.contains(&row.id)) {
            let scope = Scope { session_id: Some(row.id.clone()), ..Scope::default() };
            shared.events.emit(&scope, EventKind::SessionChanged { session: live::session_record(shared, row, false) });
        }
        Ok(status)
    };
    app.shared.blocking(work).await.inspect(|_| jobs::resume(&app.sessions))
}
