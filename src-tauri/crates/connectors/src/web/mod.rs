//! Fetches one address as readable text, from hosts that are permitted.

mod content;
mod html;
mod table;

use std::{
    io::{self, Read},
    time::Duration,
};

use assay_protocol::{Error, Result};
use async_trait::async_trait;
use content::Kind;
use flate2::read::MultiGzDecoder;
use reqwest::{Response, StatusCode, Url, header, redirect::Policy};
use tokio::time::{Instant, timeout_at};

use crate::http;

const MOST_BYTES: usize = 10 << 20;
const MOST_REDIRECTS: usize = 10;
const MOST_URL_BYTES: usize = 8192;
const FETCH_TIME: Duration = Duration::from_secs(30);
const ACCEPT: &str = "text/html, application/xhtml+xml, text/*;q=0.9, application/json;q=0.9, */*;q=0.5";

#[async_trait]
pub trait HostGate: Send + Sync {
    async fn permit(&self, host: &str, port: u16) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WebPage {
    /// After redirects.
    pub url: String,
    pub title: Option<String>,
    pub text: String,
}

pub async fn fetch(url: &str, permit: &dyn HostGate) -> Result<WebPage> {
    let mut url = checked(url, None)?;
    let (mut permitted, mut time_left) = (Vec::new(), FETCH_TIME);
    for _ in 0..=MOST_REDIRECTS {
        let (host, port) = (http::host(&url).to_owned(), url.port_or_known_default().unwrap_or_default());
        // A site that moves its visitors from http to https is the same site.
        if !permitted.iter().any(|(known, at)| *known == host && (*at == port || (*at, port) == (80, 443))) {
            permit.permit(&host, port).await?;
            permitted.push((host, port));
        }
        let deadline = Instant::now() + time_left;
        let late = |_| failure(&url, &format!("it took more than {} s. Try again later", FETCH_TIME.as_secs()));
        match timeout_at(deadline, get(&url)).await.map_err(late)?? {
            Reply::Moved(next) => url = next,
            Reply::Body { content_type, bytes } => return content::read(url, content_type, bytes).await,
        }
        time_left = deadline.saturating_duration_since(Instant::now());
    }
    Err(Error::limit(failure(&url, &format!("it redirects more than {MOST_REDIRECTS} times")).message))
}

fn checked(text: &str, base: Option<&Url>) -> Result<Url> {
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

enum Reply {
    Moved(Url),
    Body { content_type: String, bytes: Vec<u8> },
}

async fn get(url: &Url) -> Result<Reply> {
    let broke =
        |error: reqwest::Error| failure(url, &format!("{}. Check the address and the network", http::cause(&error)));
    let client = http::client(url, Policy::none()).await?;
    let request = client.get(url.clone()).header(header::ACCEPT, ACCEPT).header(header::ACCEPT_ENCODING, "identity");
    let mut response = request.send().await.map_err(broke)?;
    let status = response.status();
    if let Some(location) = field(&response, header::LOCATION).filter(|_| status.is_redirection()) {
        return checked(&location, Some(url)).map(Reply::Moved);
    }
    if !status.is_success() {
        let mut error = failure(url, &format!("the server answered {status}"));
        if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            error = Error::not_found(error.message);
        }
        return Err(error);
    }
    let content_type = field(&response, header::CONTENT_TYPE).unwrap_or_default();
    Kind::of(url, &content_type)?;
    let too_large = || Error::limit(failure(url, "it is larger than 10 MiB. Download it from a cell").message);
    if response.content_length().is_some_and(|length| length > MOST_BYTES as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broke)? {
        if bytes.len() + chunk.len() > MOST_BYTES {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    // Object stores send a file as it was uploaded, whatever was asked for.
    match field(&response, header::CONTENT_ENCODING).unwrap_or_default().trim().to_lowercase().as_str() {
        "gzip" | "x-gzip" => {
            let unpacked = tokio::task::spawn_blocking(move || unpack(&bytes)).await.ok().and_then(Result::ok);
            bytes = unpacked.ok_or_else(|| failure(url, "its compressed body is damaged"))?;
        }
        name @ ("br" | "zstd" | "deflate" | "compress") => {
            return Err(failure(url, &format!("it is compressed as {name}. Download it from a cell")));
        }
        _ => {}
    }
    if bytes.len() > MOST_BYTES { Err(too_large()) } else { Ok(Reply::Body { content_type, bytes }) }
}

fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(packed).take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn field(response: &Response, name: header::HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn failure(url: &Url, cause: &str) -> Error {
    Error::unavailable(format!("Could not fetch {url}: {cause}."))
}
