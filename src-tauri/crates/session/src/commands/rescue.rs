//! The choice after a damaged store was set aside.

use assay_protocol::{Result, StoreStatus, params::NoParams};

use crate::App;

pub async fn store_status(app: &App, _: NoParams) -> Result<StoreStatus> {
    Ok(app.shared.store.status())
}

pub async fn restore_backup(app: &App, _: NoParams) -> Result<StoreStatus> {
    app.shared.blocking(|shared| shared.store.restore_backup()).await
}

pub async fn decline_backup(app: &App, _: NoParams) -> Result<StoreStatus> {
    app.shared.blocking(|shared| shared.store.decline_backup()).await
}
