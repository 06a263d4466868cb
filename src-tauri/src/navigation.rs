//! Keeps the window on Assay's own pages.

use tauri::{
    Url, Wry,
    plugin::{Builder, TauriPlugin},
};

use crate::output_frame;

pub fn guard() -> TauriPlugin<Wry> {
    Builder::new("navigation").on_navigation(|_, url| is_ours(url)).build()
}

fn is_ours(url: &Url) -> bool {
    let scheme = match url.scheme() {
        // Windows serves a custom scheme as `http://SCHEME.localhost`.
        "http" if url.port().is_none() => url.host_str().and_then(|host| host.strip_suffix(".localhost")),
        scheme => Some(scheme),
    };
    matches!(scheme, Some("tauri" | "about" | output_frame::SCHEME))
}
