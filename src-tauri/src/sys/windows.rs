//! Windows.

/// WebView2 needs nothing.
///
/// # Safety
/// Always safe here; the signature is the one that Unix needs.
pub unsafe fn prepare_webview() {}

/// Closing the window is the only way to quit.
pub fn route_quit(_: &tauri::AppHandle) -> tauri::Result<()> {
    Ok(())
}
