//! Linux and macOS.

use std::{env, path::Path};

use tauri::{
    AppHandle,
    menu::{Menu, MenuItem},
};

use crate::quit;

const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// WebKitGTK's DMA-BUF renderer leaves the window blank on NVIDIA's driver and on some machines with no GPU.
///
/// # Safety
/// It changes the environment, so no other thread may be running.
pub unsafe fn prepare_webview() {
    let affected = || Path::new("/sys/module/nvidia").exists() || !Path::new("/dev/dri").exists();
    if cfg!(target_os = "linux") && env::var_os(NO_DMABUF).is_none() && affected() {
        // SAFETY: the caller promises that this is the only thread.
        unsafe { env::set_var(NO_DMABUF, "1") };
    }
}

/// The Quit item that macOS provides ends the process with no chance to ask, so ours takes its place.
pub fn route_quit(app: &AppHandle) -> tauri::Result<()> {
    if !cfg!(target_os = "macos") {
        return Ok(());
    }
    let menu = Menu::default(app)?;
    if let Some(first) = menu.items()?.first().and_then(|item| item.as_submenu()) {
        first.remove_at(first.items()?.len().saturating_sub(1))?;
        first.append(&MenuItem::with_id(app, quit::MENU_ITEM, "Quit Assay", true, Some("Cmd+Q"))?)?;
    }
    app.set_menu(menu).map(drop)
}
