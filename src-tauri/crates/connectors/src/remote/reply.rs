//! A service's reply, and the error messages for one that failed or has an unexpected form.

use assay_protocol::{Error, ErrorKind, Result};
use reqwest::{StatusCode, header::HeaderMap};
use roxmltree::{Document, ParsingOptions};
use serde_json::Value;

/// JSON pointers to where the various services put the cause of an error.
const CAUSES: [&str; 9] = [
    "/messages/0",
    "/message/0/message",
    "/message",
    "/Fault/Message",
    "/detail/error",
    "/esearchresult/ERROR",
    "/errors/0/message",
    "/error_message",
    "/error",
];
const MAX_CAUSE_CHARS: usize = 300;
/// Depth is limited because the XML parser is recursive.
const MAX_DEPTH: usize = 100;

pub(crate) struct Reply {
    pub label: &'static str,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Parses the body. Returns null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Returns the list at `pointer`. A reply that lacks it is an error, whatever its status.
    pub fn list<'a>(&self, json: &'a Value, pointer: &str) -> Result<&'a [Value]> {
        json.pointer(pointer).and_then(Value::as_array).map(Vec::as_slice).ok_or_else(|| self.to_error())
    }

    /// Like `list`, but reads each item. If no item can be read, the service has changed its format, which is an error
    /// and not an empty result.
    pub fn read_list<T>(&self, json: &Value, pointer: &str, read: fn(&Value) -> Option<T>) -> Result<Vec<T>> {
        let list = self.list(json, pointer)?;
        let items: Vec<_> = list.iter().filter_map(read).collect();
        if items.is_empty() && !list.is_empty() { Err(self.to_error()) } else { Ok(items) }
    }

    pub fn error_for_status(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.to_error()) }
    }

    /// Returns `None` for a 404, which some services send for a search with no hits. A 404 with a web page is still an
    /// error, because it comes from a wrong address.
    pub fn unless_not_found(self) -> Result<Option<Self>> {
        let is_page = self.text.starts_with('<') && self.text.to_ascii_lowercase().contains("<html");
        if self.status == StatusCode::NOT_FOUND && !is_page { Ok(None) } else { self.error_for_status().map(Some) }
    }

    /// Parses the body as XML. A DOCTYPE is accepted, but never fetched.
    pub fn xml(&self) -> Option<Document<'_>> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        is_shallow(&self.text).then(|| Document::parse_with_options(&self.text, options).ok())?
    }

    pub fn to_error(&self) -> Error {
        let (kind, advice) = match self.status.as_u16() {
            400 | 414 | 422 => (ErrorKind::Invalid, "Check the query or the identifier"),
            401 | 403 => (ErrorKind::Denied, "Check its key and address in Settings"),
            404 | 410 => (ErrorKind::NotFound, "Check the identifier, and the service's address in Settings"),
            429 | 432 | 433 => (ErrorKind::Limit, "Its limit is reached: wait, or add a key in Settings"),
            200..300 => (ErrorKind::Unavailable, "Check the request, and the service's address in Settings"),
            _ => (ErrorKind::Unavailable, "Try again later"),
        };
        let what = match (self.status.is_success(), self.cause()) {
            (true, Some(cause)) => format!("reported an error: {cause:?}"),
            (true, None) => "sent a reply that is not in its usual form".to_owned(),
            (false, Some(cause)) => format!("answered {}: {cause:?}", self.status),
            (false, None) => format!("answered {}", self.status),
        };
        Error { kind, message: format!("{} {what}. {advice}.", self.label) }
    }

    fn cause(&self) -> Option<String> {
        let cause = match self.text.chars().next()? {
            '{' | '[' => {
                let json = self.json();
                CAUSES.iter().find_map(|pointer| json.pointer(pointer)?.as_str())?.to_owned()
            }
            '<' => {
                let document = self.xml()?;
                let is_cause = |name: &str| matches!(name, "ERROR" | "summary");
                document.descendants().find(|node| is_cause(node.tag_name().name()))?.text()?.to_owned()
            }
            _ => self.text.clone(),
        };
        Some(cause.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_CAUSE_CHARS).collect())
    }
}

fn is_shallow(xml: &str) -> bool {
    let mut depth = 0_usize;
    xml.split('<').skip(1).all(|rest| {
        let tag = rest.split('>').next().unwrap_or_default();
        match tag.chars().next() {
            Some('/') => depth = depth.saturating_sub(1),
            Some('!' | '?') => {}
            _ => depth += usize::from(!tag.ends_with('/')),
        }
        depth <= MAX_DEPTH
    })
}
