//! What the window keeps between runs, and the folder that is the desktop shell's own.

use std::path::{Path, PathBuf};

use assay_protocol::{params::*, *};
use assay_workspace::{Watch, Workspace};

use crate::App;

pub async fn get_window_state(app: &App, _: NoParams) -> Result<WindowState> {
    app.shared.blocking(|shared| shared.store.window_state()).await
}

pub async fn save_window_state(app: &App, SaveWindowState { name, value }: SaveWindowState) -> Result<Empty> {
    app.shared.blocking(move |shared| shared.store.save_window_state(&name, value.as_deref())).await?;
    Ok(Empty {})
}

/// The shell needs these before it opens the application, or in place of that.
impl App {
    /// In the data folder. It may not exist yet.
    pub fn window_folder() -> Result<PathBuf> {
        Ok(assay_settings::data_folder()?.join("window"))
    }

    pub fn watch_folder(folder: &Path, changed: impl Fn() + Send + 'static) -> Result<Watch> {
        Workspace::new(folder.to_owned()).watch(&[String::new()], move |_| changed())
    }
}
