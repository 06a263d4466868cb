//! Shows the system's notifications while the window is not in front. A click on one leads to its session.

use tauri::{AppHandle, Emitter};
use tauri_plugin_notification::NotificationExt;

use crate::window;

/// Tells the page the id of the notification's session.
const CLICKED_EVENT: &str = "notification-clicked";
const SESSION: &str = "session_id";

/// Call it after the window has opened, so that the plugin puts no script in the page.
pub fn prepare(app: &AppHandle) -> tauri::Result<()> {
    app.plugin(tauri_plugin_notification::init())?;
    let handle = app.clone();
    // This fails only on phones.
    let _ = app.notification().on_action(move |click| {
        window::raise(&handle);
        if let Some(id) = click.notification().and_then(|it| it.extra().get(SESSION)).and_then(|id| id.as_str()) {
            let _ = handle.emit(CLICKED_EVENT, id);
        }
    });
    Ok(())
}

/// Some desktops read `body` as markup, so the user's own words belong in `title`.
#[tauri::command]
pub fn notify(app: AppHandle, title: String, body: String, session: Option<String>) {
    if window::find(&app).is_some_and(|window| window.is_focused().unwrap_or(false)) {
        return;
    }
    if let Err(error) = app.notification().builder().title(title).body(body).extra(SESSION, session).show() {
        tracing::debug!(%error, "could not show a notification");
    }
}
