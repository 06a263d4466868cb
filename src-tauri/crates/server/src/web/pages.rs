//! Serves the UI's static files, from the program itself or from a folder.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use axum::{
    body::Bytes,
    extract::{Path, State},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::Value;

use super::{Shared, paths::relative_path};

const INDEX: &str = "index.html";
/// Vite puts a hash of the content in the name of each file there.
const HASHED_FOLDER: &str = "assets/";

/// The desktop app's content security policy, with this server in place of the shell's own schemes.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let config: Value = serde_json::from_str(include_str!("../../../../../tauri.conf.json")).unwrap_or_default();
    let desktop = config["app"]["security"]["csp"].as_str().unwrap_or("default-src 'none'");
    let shared = desktop.split("; ").filter(|rule| !rule.starts_with("connect-src") && !rule.starts_with("frame-src"));
    shared.chain(["connect-src 'self'", "frame-src 'self'", "frame-ancestors 'none'"]).collect::<Vec<_>>().join("; ")
});

/// Where the built UI is.
pub enum UiFiles {
    /// Each file's path, with `/` between its parts, and its content.
    Embedded(&'static [(&'static str, &'static [u8])]),
    Folder(PathBuf),
}

impl UiFiles {
    async fn read(&self, path: &str) -> Option<Bytes> {
        match self {
            Self::Embedded(files) => files.iter().find(|(name, _)| *name == path).map(|file| Bytes::from(file.1)),
            Self::Folder(folder) => tokio::fs::read(folder.join(relative_path(path)?)).await.ok().map(Bytes::from),
        }
    }
}

pub async fn index(shared: State<Arc<Shared>>) -> Response {
    file(shared, Path(INDEX.to_owned())).await
}

pub async fn file(State(shared): State<Arc<Shared>>, Path(path): Path<String>) -> Response {
    let Some(content) = shared.ui.read(&path).await else {
        let advice = "Assay has no such page. If a proxy keeps a prefix in the path, pass it as `--base-path`.";
        return (StatusCode::NOT_FOUND, advice).into_response();
    };
    let media_type = mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream");
    let mut response = ([(header::CONTENT_TYPE, media_type)], content).into_response();
    if media_type == "text/html" {
        // No other window gets a handle on this one, also where a proxy puts other pages on the same origin.
        let headers = [("content-security-policy", POLICY.as_str()), ("cross-origin-opener-policy", "same-origin")];
        return (headers, response).into_response();
    }
    if path.starts_with(HASHED_FOLDER) {
        let for_a_year = HeaderValue::from_static("private, max-age=31536000, immutable");
        response.headers_mut().insert(header::CACHE_CONTROL, for_a_year);
    }
    response
}
