//! HTTP clients that use the system's proxy and certificates, and the words for their failures.

use std::{error::Error as StdError, io::Read};

use assay_http::Route;
pub(crate) use assay_http::{cause, host};
use assay_protocol::{Error, Result};
use async_trait::async_trait;
use flate2::read::MultiGzDecoder;
use reqwest::{Client, Response, Url, header::HeaderName, redirect::Policy};

const MOST_URL_BYTES: usize = 8192;
pub(crate) const MOST_REDIRECTS: usize = 10;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    /// No connection came about, so the service has said nothing.
    pub is_unreachable: bool,
    /// The connection broke before the reply was whole.
    pub(crate) is_cut: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_unreachable: false, is_cut: false }
    }
}

#[async_trait]
pub trait HostGate: Send + Sync {
    async fn permit(&self, host: &str, port: u16) -> Result<()>;
    /// Just before each request, which may have waited for the user, for its turn or for another try.
    fn confirm(&self, host: &str) -> Result<()>;
}

/// Asks, unless the host is among those already `permitted` in this call.
pub(crate) async fn permit_once(url: &Url, gate: &dyn HostGate, permitted: &mut Vec<(String, u16)>) -> Result<()> {
    let (host, port) = (host(url).to_owned(), url.port_or_known_default().unwrap_or_default());
    // A site that moves its visitors from http to https is the same site.
    if !permitted.iter().any(|(known, at)| *known == host && (*at == port || (*at, port) == (80, 443))) {
        gate.permit(&host, port).await?;
        permitted.push((host, port));
    }
    Ok(())
}

pub(crate) fn checked(text: &str, base: Option<&Url>) -> Result<Url> {
    if text.len() > MOST_URL_BYTES {
        return Err(Error::limit(format!("An address may have at most {MOST_URL_BYTES} bytes.")));
    }
    let url = Url::options().base_url(base).parse(text.trim()).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let how = if base.is_some() { "The page redirects to" } else { "Could not fetch" };
        Error::invalid(format!("{how} \"{text}\": only addresses that begin with https:// or http:// are fetched."))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("An address with a user name or password is not fetched. Leave them out."));
    }
    Ok(url)
}

/// A new one each time, so that it has the proxy and the certificates as they are now.
pub(crate) async fn client(url: &Url, redirects: Policy) -> Result<Client> {
    let builder = Route::to(url).client().redirect(redirects);
    let failed = |error: &(dyn StdError + 'static)| {
        let cause = cause(error);
        Error::unavailable(format!("Could not set up connections: {cause}. Check the system's certificates and proxy."))
    };
    let built = tokio::task::spawn_blocking(|| builder.build());
    built.await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))
}

pub(crate) fn field(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

/// Stops one byte past `most`. None if it is damaged.
pub(crate) async fn unpack(gzip: Vec<u8>, most: usize) -> Option<Vec<u8>> {
    let work = move || {
        let mut bytes = Vec::new();
        MultiGzDecoder::new(&gzip[..]).take(most as u64 + 1).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    tokio::task::spawn_blocking(work).await.ok()?
}

/// `whom` is a service's name, or an address that holds no key.
pub(crate) fn broke(whom: &str, error: &reqwest::Error) -> Failure {
    let message = match error.is_connect() {
        true => {
            format!("Could not reach {whom}: {}. There may be no network: check it, and the address.", cause(error))
        }
        false => format!("The connection to {whom} broke: {}. Check the network, and try again.", cause(error)),
    };
    Failure { error: Error::unavailable(message), is_unreachable: error.is_connect(), is_cut: !error.is_connect() }
}
