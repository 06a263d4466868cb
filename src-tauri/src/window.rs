//! Opens the one window, and brings it to the front.

use std::{fs, path::Path};

use tauri::{
    AppHandle, Context, Manager, WebviewWindow, WebviewWindowBuilder, Wry, utils::config::AppDirectoriesOverride,
};

use crate::{
    output_frame,
    place::{self, WindowBounds},
    sys,
};

const PLACE_FILE: &str = "place.json";
const STORAGE: &str = "webview";

/// Tauri opens no window if it cannot make the web view's folder.
pub fn can_store_in(folder: &Path) -> bool {
    fs::create_dir_all(folder.join(STORAGE)).is_ok()
}

/// Stops Tauri from opening the window itself, which `open` does, and moves the web view's own storage into `folder`.
pub fn prepare(mut context: Context<Wry>, folder: Option<&Path>) -> Context<Wry> {
    let app = &mut context.config_mut().app;
    app.app_directories_override = folder.map(|folder| AppDirectoriesOverride::Root(folder.join(STORAGE)));
    for window in &mut app.windows {
        window.create = false;
        // The View menu has these keys.
        window.zoom_hotkeys_enabled = false;
        // The web view of macOS cannot be given a folder, so there it stores nothing.
        window.incognito = cfg!(target_os = "macos");
    }
    context
}

pub fn open(app: &AppHandle, folder: Option<&Path>) -> tauri::Result<()> {
    let config = app.config().app.windows.first().ok_or(tauri::Error::WindowNotFound)?;
    let file = folder.map(|folder| folder.join(PLACE_FILE));
    let last = file.as_deref().and_then(WindowBounds::read).and_then(|place| place.on_screen(app));
    let mut builder = WebviewWindowBuilder::from_config(app, config)?
        .initialization_script_for_all_frames(output_frame::REMOVE_WEBRTC);
    builder = match last {
        Some(WindowBounds { x, y, width, height, maximized }) => {
            builder.position(x, y).inner_size(width, height).maximized(maximized)
        }
        None => builder.prevent_overflow(),
    };
    sys::stop_caret_blinking();
    let window = builder.build()?;
    #[cfg(target_os = "linux")]
    window.with_webview(sys::webkit_gtk::ignore_link_hints)?;
    #[cfg(target_os = "linux")]
    window.with_webview(sys::gtk_keys::offer_to_page_first)?;
    if let Some(file) = file {
        place::save_on_change(window, file, last);
    }
    Ok(())
}

pub fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window("main")
}

pub fn raise(app: &AppHandle) {
    if let Some(Err(error)) = find(app).map(|window| window.unminimize().and_then(|()| window.set_focus())) {
        tracing::debug!(%error, "the window did not come to the front");
    }
}
