//! The shared HTTP clients, and the explanations of their connection failures.

use std::error::Error as _;

use assay_http::Route;
use parking_lot::Mutex;
use reqwest::{Client, StatusCode, Url, redirect};

use crate::error::Failure;
use crate::{ErrorKind, address};

static CLIENTS: Mutex<[Option<Client>; 3]> = Mutex::new([const { None }; 3]);

pub(crate) async fn client(url: &Url) -> Result<Client, Failure> {
    let route = Route::to(url);
    if let Some(client) = CLIENTS.lock()[route as usize].clone() {
        return Ok(client);
    }
    let failed = |detail: String| {
        let fix = "Check the system's certificates and proxy settings.";
        Failure { retry: false, ..Failure::new(ErrorKind::Unreachable, "Could not set up connections", fix) }
            .with_quote(detail)
    };
    let build = move || route.client().redirect(redirect::Policy::custom(follow)).build();
    let built = tokio::task::spawn_blocking(build).await.map_err(|error| failed(error.to_string()))?;
    let client = built.map_err(|error| failed(causes(&error)))?;
    CLIENTS.lock()[route as usize] = Some(client.clone());
    Ok(client)
}

/// Follows redirects only within one server, because the extra headers and the conversation would be sent along.
fn follow(attempt: redirect::Attempt) -> redirect::Action {
    let same_server = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    let keeps_body = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&attempt.status());
    if same_server && keeps_body && attempt.previous().len() <= 5 { attempt.follow() } else { attempt.stop() }
}

/// Explains why a request to `base` got no answer.
pub(crate) fn failure(base: &Url, error: &reqwest::Error) -> Failure {
    let server = address::for_display(base);
    let detail = causes(error);
    if !error.is_connect() {
        return Failure::transient(format!("The connection to {server} broke")).with_quote(detail);
    }
    // Drop the cached client. It read the proxy and certificates when it was built, and the user may now change them.
    CLIENTS.lock()[Route::to(base) as usize] = None;
    let (fix, retry) = if detail.contains("certificate") {
        ("If your institution signs its own certificates, add its root certificate to the system's store.", false)
    } else if detail.contains("corrupt message") {
        ("The server may not speak HTTPS: try http:// in the base URL.", false)
    } else if assay_http::is_loopback(base) {
        ("Start the model's server, or correct the base URL in Settings.", true)
    } else {
        ("Check the network, the system's proxy and the base URL in Settings.", !error.is_timeout())
    };
    let cause = format!("Could not reach the model at {server}");
    Failure { retry, ..Failure::new(ErrorKind::Unreachable, cause, fix) }.with_quote(detail)
}

/// Describes the error's source, if it has one. The error's own text is left out, as it repeats the URL with its query.
fn causes(error: &reqwest::Error) -> String {
    error.source().map(assay_http::cause).unwrap_or_default()
}
