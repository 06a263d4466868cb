//! The shared HTTP clients, and what their failures mean.

use std::error::Error as _;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{Client, StatusCode, Url, redirect};

use crate::error::Failure;
use crate::{ErrorKind, address};

const CONNECT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Through the system's proxy, if it has one.
    Outside,
    Loopback,
    /// Needs no certificates, which are slow to load and missing from some containers.
    PlainLoopback,
}

static CLIENTS: Mutex<[Option<Client>; 3]> = Mutex::new([const { None }; 3]);

fn route(url: &Url) -> Route {
    match (address::is_loopback(url), url.scheme()) {
        (false, _) => Route::Outside,
        (true, "http") => Route::PlainLoopback,
        (true, _) => Route::Loopback,
    }
}

pub(crate) async fn client(url: &Url) -> Result<Client, Failure> {
    let route = route(url);
    if let Some(client) = CLIENTS.lock()[route as usize].clone() {
        return Ok(client);
    }
    let failed = |detail: String| {
        let fix = "Check the system's certificates and proxy settings.";
        Failure { retry: false, ..Failure::new(ErrorKind::Unreachable, "Could not set up connections", fix) }
            .quoting(detail)
    };
    let built = tokio::task::spawn_blocking(move || build(route)).await.map_err(|error| failed(error.to_string()))?;
    let client = built.map_err(|error| failed(causes(&error)))?;
    CLIENTS.lock()[route as usize] = Some(client.clone());
    Ok(client)
}

fn build(route: Route) -> reqwest::Result<Client> {
    // An error only says that another part of the app has installed one.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is the provider that the workspace builds"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .user_agent(concat!("Assay/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT)
        .redirect(redirect::Policy::custom(follow));
    match route {
        Route::Outside => builder,
        Route::Loopback => builder.no_proxy(),
        Route::PlainLoopback => builder.no_proxy().tls_certs_only([]),
    }
    .build()
}

/// Extra headers and the conversation would follow a redirect, so none may leave the server.
fn follow(attempt: redirect::Attempt) -> redirect::Action {
    let same_server = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    let keeps_body = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&attempt.status());
    if same_server && keeps_body && attempt.previous().len() <= 5 { attempt.follow() } else { attempt.stop() }
}

/// Explains why a request to `base` got no answer.
pub(crate) fn failure(base: &Url, error: &reqwest::Error) -> Failure {
    let (server, detail) = (address::shown(base), causes(error));
    if !error.is_connect() {
        return Failure::passing(format!("The connection to {server} broke")).quoting(detail);
    }
    // The proxy and certificates are read when a client is built, and the user may be about to change them.
    CLIENTS.lock()[route(base) as usize] = None;
    let (fix, retry) = if detail.contains("certificate") {
        ("If your institution signs its own certificates, add its root certificate to the system's store.", false)
    } else if detail.contains("corrupt message") {
        ("The server may not speak HTTPS: try http:// in the base URL.", false)
    } else if address::is_loopback(base) {
        ("Start the model's server, or correct the base URL in Settings.", true)
    } else {
        ("Check the network, the system's proxy and the base URL in Settings.", !error.is_timeout())
    };
    let cause = format!("Could not reach the model at {server}");
    Failure { retry, ..Failure::new(ErrorKind::Unreachable, cause, fix) }.quoting(detail)
}

/// The innermost cause. The outer ones only repeat the address, with its query.
fn causes(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |&cause| cause.source()).last().map(ToString::to_string).unwrap_or_default()
}
