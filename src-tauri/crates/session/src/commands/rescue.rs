//! The choice after a damaged store was set aside.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn store_status(_: &App, _: NoParams) -> Result<StoreStatus> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn restore_backup(_: &App, _: NoParams) -> Result<StoreStatus> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn decline_backup(_: &App, _: NoParams) -> Result<StoreStatus> {
    Err(Error::unavailable("PLACEHOLDER"))
}
