//! HTTP clients that use the system's proxy and certificates, and the words for their failures.

use std::{error::Error as StdError, net::IpAddr, time::Duration};

use assay_protocol::{Error, Result};
use reqwest::{Client, Url, redirect::Policy};

const CONNECT_TIME: Duration = Duration::from_secs(10);

/// A new one each time, so that it has the proxy and the certificates as they are now.
pub(crate) async fn client(url: &Url, redirects: Policy) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("Assay/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIME)
        .redirect(redirects);
    if is_this_computer(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    let failed = |error: &(dyn StdError + 'static)| {
        let cause = cause(error);
        Error::unavailable(format!("Could not set up connections: {cause}. Check the system's certificates and proxy."))
    };
    let built = tokio::task::spawn_blocking(|| {
        #[expect(deprecated, reason = "ring is the provider that the workspace builds")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        builder.build()
    });
    built.await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))
}

/// An IPv6 address comes without its brackets.
pub(crate) fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_this_computer(url: &Url) -> bool {
    let name = host(url).trim_end_matches('.');
    name == "localhost"
        || name.ends_with(".localhost")
        || name.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback() || ip.is_unspecified())
}

/// The deepest error of the chain: the others quote the address, which may hold a token.
pub(crate) fn cause(mut error: &(dyn StdError + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string().trim_end_matches('.').to_owned()
}
