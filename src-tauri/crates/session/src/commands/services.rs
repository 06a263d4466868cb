//! The settings of the science databases and the search engines.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn get_services(_: &App, _: NoParams) -> Result<Services> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn save_service(_: &App, _: SaveService) -> Result<Services> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn update_services(_: &App, _: UpdateServices) -> Result<Services> {
    Err(Error::unavailable("PLACEHOLDER"))
}
