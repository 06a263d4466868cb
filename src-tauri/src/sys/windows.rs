//! Windows.

/// WebView2 needs nothing.
///
/// # Safety
/// Always safe here; the signature is the one that Unix needs.
pub unsafe fn prepare_webview() {}

/// The system's own setting holds.
pub fn steady_caret() {}
