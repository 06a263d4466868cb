//! Windows.

use tauri::{RunEvent, Url};

/// WebView2 needs nothing.
///
/// # Safety
/// Always safe here; the signature is the one that Unix needs.
pub unsafe fn prepare_webview() {}

/// WebView2 follows the system's own setting.
pub fn stop_caret_blinking() {}

/// Files come with a second launch.
pub fn opened_urls(_: RunEvent) -> Option<Vec<Url>> {
    None
}
