//! What all of Assay's HTTP clients share: the proxy, certificates, `Retry-After` and error messages.

use std::{
    error::Error,
    net::IpAddr,
    time::{Duration, SystemTime},
};

use reqwest::{Client, ClientBuilder, Url, header::HeaderMap};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How a server is reached, which decides how its client is set up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Through the system's proxy, if it has one.
    Remote,
    /// HTTPS on this machine, with no proxy.
    Loopback,
    /// HTTP on this machine. It needs no certificates, which are slow to load and missing from some containers.
    PlainLoopback,
}

impl Route {
    pub fn to(url: &Url) -> Self {
        match (is_loopback(url), url.scheme()) {
            (false, _) => Self::Remote,
            (true, "http") => Self::PlainLoopback,
            (true, _) => Self::Loopback,
        }
    }

    /// Building the client reads the system's proxy and certificates, and so blocks.
    pub fn client(self) -> ClientBuilder {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the provider that we build")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        let builder =
            Client::builder().user_agent(concat!("Assay/", env!("CARGO_PKG_VERSION"))).connect_timeout(CONNECT_TIMEOUT);
        match self {
            Self::Remote => builder,
            Self::Loopback => builder.no_proxy(),
            Self::PlainLoopback => builder.no_proxy().tls_certs_only([]),
        }
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match ip(url) {
        Some(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        None => url.domain().is_some_and(|name| name.trim_end_matches('.').rsplit('.').next() == Some("localhost")),
    }
}

/// The URL's host, if that is an IP address.
pub fn ip(url: &Url) -> Option<IpAddr> {
    host(url).parse().ok()
}

/// The URL's host. An IPv6 address is given without its brackets.
pub fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

/// How long a response's headers ask the client to wait before it tries again.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    header("retry-after-ms").and_then(parse_seconds).map(|wait| wait / 1000).or_else(|| {
        let text = header("retry-after")?;
        // Measured on the server's own clock, since ours may be wrong.
        let now = header("date").and_then(|date| httpdate::parse_http_date(date).ok()).unwrap_or_else(SystemTime::now);
        parse_seconds(text).or_else(|| httpdate::parse_http_date(text).ok()?.duration_since(now).ok())
    })
}

/// Parses a number of seconds, which may have a fraction.
pub fn parse_seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// The message of the innermost error. The outer ones quote the URL, which may hold a token.
pub fn cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string().trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_known_by_all_its_names() {
        let is = |host: &str| is_loopback(&Url::parse(&format!("http://{host}/")).unwrap());
        assert!(["localhost", "LOCALHOST.", "a.localhost", "127.0.0.2", "[::1]", "0.0.0.0"].into_iter().all(is));
        assert!(!["localhost.example", "notlocalhost", "10.0.0.1"].into_iter().any(is));
    }

    #[test]
    fn every_form_of_retry_after_is_read() {
        let wait = |headers: &[(&str, &str)]| {
            retry_after(&headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect())
        };
        let check = |headers: &[(&str, &str)], millis: Option<u64>| {
            assert_eq!(wait(headers), millis.map(Duration::from_millis), "{headers:?}");
        };
        check(&[("retry-after", "1.5")], Some(1500));
        check(&[("retry-after", "9"), ("retry-after-ms", "250")], Some(250));
        check(
            &[("retry-after", "Wed, 21 Oct 2015 07:28:30 GMT"), ("date", "Wed, 21 Oct 2015 07:28:00 GMT")],
            Some(30_000),
        );
        for nonsense in ["-1", "NaN", "1e99", "1e400", "soon", "Wed, 21 Oct 2015 07:28:30 GMT"] {
            check(&[("retry-after", nonsense)], None);
        }
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!(wait(&[("retry-after", &in_an_hour)]).unwrap().as_secs() > 3000);
    }
}
