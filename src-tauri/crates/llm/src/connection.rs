//! Checks a connection, and says where its requests go.

use std::cmp::Reverse;

use assay_protocol::{Connection, Destination, Provider};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::wire::{self, Wire};
use crate::{Error, ErrorKind, address};

/// Where the requests of `connection` go. It needs no key, and sends nothing.
pub fn destination(name: &str, connection: &Connection) -> Result<Destination, Error> {
    let base = address::base_url(connection.provider, connection.base_url.as_deref())?;
    let model = connection.model.trim().to_owned();
    // Ollama hands the models with such a tag on to its maker's servers.
    let passed_on = model.rsplit_once(':').is_some_and(|(_, tag)| tag == "cloud" || tag.ends_with("-cloud"));
    let is_local = assay_http::is_loopback(&base) && !passed_on;
    Ok(Destination { name: name.to_owned(), model, url: address::shown(&base), is_local })
}

/// A connection that can be sent to.
pub(crate) struct Target {
    pub provider: Provider,
    pub wire: &'static dyn Wire,
    pub base: Url,
    pub model: String,
    pub context_length: Option<u64>,
    pub has_key: bool,
    pub headers: HeaderMap,
    /// What no message may hold, longest first.
    pub secrets: Vec<String>,
}

impl Target {
    pub fn new(connection: Connection) -> Result<Self, Error> {
        let Connection { provider, base_url, model, context_length, api_key, headers: extra } = connection;
        let base = address::base_url(provider, base_url.as_deref())?;
        let wire = wire::of(provider);
        let key = api_key.as_ref().map(|key| bare_key(key.expose())).filter(|key| !key.is_empty());

        let mut headers = HeaderMap::new();
        for (name, value) in wire.headers(key) {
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
            wire,
            base,
            model: model.trim().to_owned(),
            context_length,
            has_key: key.is_some(),
            headers,
            secrets,
        })
    }

    /// The server, as a message names it.
    pub fn server(&self) -> String {
        address::shown(&self.base)
    }
}

/// Keys are pasted from shell commands and web pages, with what stood around them.
fn bare_key(pasted: &str) -> &str {
    let key = pasted.trim_matches(|c: char| c.is_whitespace() || "\"'\u{200b}\u{feff}".contains(c));
    key.strip_prefix("Bearer ").unwrap_or(key).trim_start()
}

fn header_value(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok().filter(|_| text.is_ascii())?;
    value.set_sensitive(true);
    Some(value)
}

fn extra_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), Error> {
    let refuse = |cause: String| Error::new(ErrorKind::Rejected, format!("{cause}. Correct it in Settings."));
    // Not quoted: a whole `Name: value` line may have been pasted as the name.
    let name = HeaderName::try_from(name)
        .map_err(|_| refuse("The name of an extra header may hold only letters, digits and hyphens".to_owned()))?;
    if ["content-length", "transfer-encoding", "connection", "accept-encoding"].contains(&name.as_str()) {
        return Err(refuse(format!("The header \"{name}\" is set by Assay and cannot be replaced")));
    }
    let value = header_value(value)
        .ok_or_else(|| refuse(format!("The header \"{name}\" holds a line break or a character outside ASCII")))?;
    Ok((name, value))
}
