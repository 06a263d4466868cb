//! Which address leads to which handler, and behind which guard.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::Uri,
    middleware::{from_fn_with_state, map_request_with_state},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post, put},
};

use super::{Shared, download, folders, guard, output_frame::output_frame_page, pages, tabs, transfers, upload};

pub fn router(shared: Arc<Shared>) -> Router {
    let api = Router::new()
        .route("/api/tabs", post(tabs::create))
        .route("/api/tabs/{id}", get(tabs::check))
        .route("/api/tabs/{id}/socket", get(tabs::connect))
        .route("/api/transfers", post(transfers::create))
        .route("/api/transfers/{id}", put(upload::put).delete(transfers::remove))
        .route("/api/transfers/{id}/pack", post(download::pack))
        .route("/api/folders", get(folders::list))
        .layer(from_fn_with_state(shared.clone(), guard::require_token));
    let files = Router::new()
        .route("/", get(pages::index))
        .route("/downloads/{id}", get(download::get))
        .route("/{*path}", get(pages::file))
        .layer(from_fn_with_state(shared.clone(), guard::require_token_or_cookie));
    // A browser may send no cookie for a sandboxed frame, and this page holds nothing.
    let frame = Router::new().route("/output-frame", get(|| async { output_frame_page().map(Body::from) }));
    // The outer router has no routes, so its layers run before the inner one reads the path.
    Router::new()
        .fallback_service(api.merge(files).merge(frame).with_state(shared.clone()))
        .layer(map_request_with_state(shared.clone(), strip_base_path))
        .layer(from_fn_with_state(shared, guard::check_host_and_origin))
}

/// A path without the prefix passes as it is, since a proxy may have stripped it.
async fn strip_base_path(State(shared): State<Arc<Shared>>, mut request: Request) -> Result<Request, Response> {
    let base = &shared.base_path;
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    let Some(rest) = target.strip_prefix(base.as_str()) else { return Ok(request) };
    if !base.is_empty() && (rest.is_empty() || rest.starts_with('?')) {
        // The page's relative addresses need the last slash.
        return Err(Redirect::temporary(&format!("{base}/{rest}")).into_response());
    }
    if rest.starts_with('/')
        && let Ok(uri) = rest.parse::<Uri>()
    {
        *request.uri_mut() = uri;
    }
    Ok(request)
}
