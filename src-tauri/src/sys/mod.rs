//! What differs between systems.

#[cfg(target_os = "linux")]
pub mod gtk_keys;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
#[cfg(target_os = "linux")]
pub mod webkit_gtk;

pub use platform::{opened_urls, prepare_webview, stop_caret_blinking};
