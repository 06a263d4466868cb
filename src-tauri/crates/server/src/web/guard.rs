//! Decides who may use the server: checks each request's Host, Origin and credentials.
//!
//! There are two secrets. The token opens the API, and the page keeps it in its own origin's storage. The cookie opens
//! only the UI's static files, because browsers send a cookie to every port of `localhost`.

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::{Query, Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::{Shared, reply::Refusal};

/// Not `Authorization`, which a proxy such as JupyterHub's takes for its own.
const TOKEN_HEADER: &str = "assay-token";
/// A browser cannot give a WebSocket a header, so there the token follows this prefix in a subprotocol.
const TOKEN_PROTOCOL_PREFIX: &str = "token.";
const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const NO_TOKEN: &str = "Open the address that `assay web` printed, with its token. Each start makes a new token.";

pub struct Guard {
    token: String,
    cookie_value: String,
    outside_hosts: Vec<Authority>,
}

impl Guard {
    pub fn new(outside_hosts: Vec<Authority>) -> Self {
        Self { token: new_secret(), cookie_value: new_secret(), outside_hosts }
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Any port passes, since a tunnel has its own. The name is what a page on a rebound DNS name cannot forge.
    fn allows_host(&self, host: &Authority) -> bool {
        let mut names = LOOPBACK_HOSTS.into_iter().chain(self.outside_hosts.iter().map(Authority::host));
        names.any(|name| name.eq_ignore_ascii_case(host.host()))
    }

    /// The port counts here: a page on another port of `localhost` belongs to another program.
    fn allows_origin(&self, origin: &str, host: &Authority) -> bool {
        let authority = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        authority.is_some_and(|authority| host == authority || self.outside_hosts.iter().any(|one| one == authority))
    }

    fn has_cookie(&self, headers: &HeaderMap) -> bool {
        let mut cookies = list_items(headers, header::COOKIE, ';').filter_map(|cookie| cookie.split_once('='));
        cookies.any(|(_, value)| is_same_secret(value, &self.cookie_value))
    }

    /// The name has the browser's port, so that two servers do not replace each other's cookie. It has no `Path`, so the
    /// browser takes the folder of its own address, with any prefix that a proxy strips.
    fn cookie(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let port = host_of(headers)?.port_u16().unwrap_or_default();
        format!("assay-page-{port}={}; HttpOnly; SameSite=Lax", self.cookie_value).try_into().ok()
    }
}

/// 244 random bits from the system.
pub fn new_secret() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

/// Covers every route.
pub async fn check_host_and_origin(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let Some(host) = host_of(request.headers()) else {
        return (StatusCode::BAD_REQUEST, "The request has no valid Host header.").into_response();
    };
    if !shared.guard.allows_host(&host) {
        tracing::warn!(%host, "refused a request for another host");
        let advice = format!("Assay does not answer as {host}. If that is your proxy, pass `--allow-host {host}`.");
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    if let Some(origin) = request.headers().get(header::ORIGIN) {
        let origin = String::from_utf8_lossy(origin.as_bytes());
        if !shared.guard.allows_origin(&origin, &host) {
            tracing::warn!(%origin, "refused a request from another origin");
            let advice = format!("Assay takes no requests from {origin}. If that is your proxy, pass `--allow-host`.");
            return Refusal::new(StatusCode::FORBIDDEN, advice).into_response();
        }
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Covers the API. Neither the cookie nor an address counts here.
pub async fn require_token(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let is_allowed = {
        let in_header = request.headers().get(TOKEN_HEADER).and_then(|value| value.to_str().ok());
        let protocols = list_items(request.headers(), header::SEC_WEBSOCKET_PROTOCOL, ',');
        let in_protocols = protocols.filter_map(|protocol| protocol.strip_prefix(TOKEN_PROTOCOL_PREFIX));
        in_protocols.chain(in_header).any(|token| is_same_secret(token, &shared.guard.token))
    };
    if is_allowed { next.run(request).await } else { Refusal::new(StatusCode::UNAUTHORIZED, NO_TOKEN).into_response() }
}

/// Covers the UI's files. An address with the token earns the cookie, with which the page loads its parts and reloads.
pub async fn require_token_or_cookie(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    request: Request,
    next: Next,
) -> Response {
    let guard = &shared.guard;
    let cookie = match query.get("token") {
        Some(token) if is_same_secret(token, &guard.token) => guard.cookie(request.headers()),
        None if guard.has_cookie(request.headers()) => None,
        _ => {
            let page = format!("<!doctype html><meta charset=utf-8><title>Assay</title><p>{NO_TOKEN}");
            return (StatusCode::UNAUTHORIZED, Html(page)).into_response();
        }
    };
    let mut response = next.run(request).await;
    response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    response
}

fn is_same_secret(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

fn host_of(headers: &HeaderMap) -> Option<Authority> {
    let host: Authority = headers.get(header::HOST)?.to_str().ok()?.parse().ok()?;
    if host.as_str().contains('@') { None } else { Some(host) }
}

/// Another program's cookie on the same host may hold any bytes, so each item is decoded by itself.
fn list_items(headers: &HeaderMap, name: HeaderName, separator: char) -> impl Iterator<Item = &str> {
    let values = headers.get_all(name).into_iter();
    let items = values.flat_map(move |value| value.as_bytes().split(move |byte| char::from(*byte) == separator));
    items.filter_map(|item| str::from_utf8(item).ok()).map(str::trim)
}
