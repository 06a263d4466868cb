//! What the window keeps between runs.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn get_window_state(_: &App, _: NoParams) -> Result<WindowState> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn save_window_state(_: &App, _: SaveWindowState) -> Result<Empty> {
    Err(Error::unavailable("PLACEHOLDER"))
}
