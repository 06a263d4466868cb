//! Validates a connection's settings, and works out where its requests go.

use std::cmp::Reverse;

use assay_protocol::{Connection, Destination, Provider};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::{Error, ErrorKind, address};

/// Describes where the requests of `connection` go. It needs no key, and sends nothing.
pub fn destination(name: &str, connection: &Connection) -> Result<Destination, Error> {
    let base = address::base_url(connection.provider, connection.base_url.as_deref())?;
    let model = connection.model.trim().to_owned();
    // Ollama forwards requests for models with such a tag to its own cloud servers.
    let is_forwarded = model.rsplit_once(':').is_some_and(|(_, tag)| tag == "cloud" || tag.ends_with("-cloud"));
    let is_local = assay_http::is_loopback(&base) && !is_forwarded;
    Ok(Destination { name: name.to_owned(), model, url: address::for_display(&base), is_local })
}

/// A validated connection, to which requests can be sent.
pub(crate) struct Target {
    pub provider: Provider,
    pub base: Url,
    pub model: String,
    pub context_length: Option<u64>,
    pub has_key: bool,
    pub headers: HeaderMap,
    /// The strings that must be hidden in error messages, longest first.
    pub secrets: Vec<String>,
}

impl Target {
    /// Validates `connection`. `wire_headers` returns the headers that the provider's API needs, given the key.
    pub fn new(
        connection: Connection,
        wire_headers: impl FnOnce(Option<&str>) -> Vec<(&'static str, String)>,
    ) -> Result<Self, Error> {
        let Connection { provider, base_url, model, context_length, api_key, headers: extra } = connection;
        let base = address::base_url(provider, base_url.as_deref())?;
        let key = api_key.as_ref().map(|key| bare_key(key.expose())).filter(|key| !key.is_empty());

        let mut headers = HeaderMap::new();
        for (name, value) in wire_headers(key) {
            let value = header_value(&value).ok_or_else(|| {
                let message = "The key holds a line break or another character that no key has. Paste it again.";
                Error::new(ErrorKind::BadKey, message)
            })?;
            headers.insert(name, value);
        }
        for (name, value) in &extra {
            let (name, value) = extra_header(name.trim(), value.expose().trim())?;
            headers.insert(name, value);
        }

        let values = extra.iter().map(|(_, value)| value.expose().trim());
        // A server that echoes `Bearer TOKEN` may leave out the first word.
        let tokens = values.clone().filter_map(|value| value.rsplit([' ', '=']).find(|word| !word.is_empty()));
        let in_query =
            base.query().into_iter().flat_map(|query| query.split(['&', '='])).filter(|word| word.len() > 20);
        let mut secrets: Vec<_> = values.chain(tokens).chain(key).chain(in_query).map(str::to_owned).collect();
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| Reverse(secret.len()));

        Ok(Self {
            provider,
            base,
            model: model.trim().to_owned(),
            context_length,
            has_key: key.is_some(),
            headers,
            secrets,
        })
    }

    /// Returns the server's address, for use in messages.
    pub fn server(&self) -> String {
        address::for_display(&self.base)
    }
}

/// Strips the quotes, spaces and `Bearer ` that come with a key pasted from a shell command or a web page.
fn bare_key(pasted: &str) -> &str {
    let key = pasted.trim_matches(|c: char| c.is_whitespace() || "\"'\u{200b}\u{feff}".contains(c));
    key.strip_prefix("Bearer ").unwrap_or(key).trim_start()
}

fn header_value(text: &str) -> Option<HeaderValue> {
    if !text.is_ascii() {
        return None;
    }
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

fn extra_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), Error> {
    let refuse = |cause: String| Error::new(ErrorKind::Rejected, format!("{cause}. Correct it in Settings."));
    // The error does not quote the name, because a whole `Name: value` line may have been pasted as the name.
    let name = HeaderName::try_from(name)
        .map_err(|_| refuse("The name of an extra header may hold only letters, digits and hyphens".to_owned()))?;
    if ["content-length", "transfer-encoding", "connection", "accept-encoding"].contains(&name.as_str()) {
        return Err(refuse(format!("The header \"{name}\" is set by Assay and cannot be replaced")));
    }
    let value = header_value(value)
        .ok_or_else(|| refuse(format!("The header \"{name}\" holds a line break or a character outside ASCII")))?;
    Ok((name, value))
}
