//! Windows.

use tauri::{RunEvent, Url};

/// WebView2 needs nothing.
///
/// # Safety
/// Always safe here; the signature is the one that Unix needs.
pub unsafe fn prepare_webview() {}

/// The system's own setting holds.
pub fn steady_caret() {}

/// Files come with a second launch.
pub fn opened(_: RunEvent) -> Option<Vec<Url>> {
    None
}
