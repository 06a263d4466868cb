//! Detects the kind of a response's body, and decodes it to text.

use std::{sync::LazyLock, thread};

use assay_protocol::{Error, Result};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
use reqwest::Url;
use tokio::sync::oneshot;

use super::{WebPage, failure, html, pdf};

/// How much of a body is searched for a declared charset, and for signs that it is binary.
const HEAD_BYTES: usize = 4096;
/// Converting HTML recurses as deep as the page is nested.
const STACK_BYTES: usize = 64 << 20;
const TEXT_TYPES: [&str; 9] = ["json", "ndjson", "jsonl", "xml", "yaml", "javascript", "csv", "bibtex", "tex"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Html,
    Text,
    Pdf,
    /// The kind is detected from the bytes. Servers send FASTA, PDB and other plain files with such generic types.
    Unknown,
}

impl Kind {
    pub fn of(url: &Url, content_type: &str) -> Result<Self> {
        let name = content_type.split([';', ',']).next().unwrap_or_default().trim().to_lowercase();
        let (main_type, subtype) = name.split_once('/').unwrap_or_default();
        match (main_type, subtype) {
            ("text", "html") | ("application", "xhtml+xml") => Ok(Self::Html),
            (_, "pdf" | "x-pdf") => Ok(Self::Pdf),
            ("text", _) => Ok(Self::Text),
            ("application", _) if TEXT_TYPES.contains(&subtype.rsplit(['+', '-']).next().unwrap_or(subtype)) => {
                Ok(Self::Text)
            }
            ("" | "chemical", _)
            | (_, "octet-stream" | "force-download" | "x-download" | "x-research-info-systems") => Ok(Self::Unknown),
            _ => Err(not_text(url, &name)),
        }
    }

    /// Checks the bytes, because a sign-in page is often sent with a PDF's content type, and a PDF with any type.
    pub fn is_pdf(self, bytes: &[u8]) -> bool {
        let may_start_within = if self == Self::Pdf { 1024 } else { 1 };
        bytes.windows(5).take(may_start_within).any(|window| window == b"%PDF-")
    }
}

fn not_text(url: &Url, name: &str) -> Error {
    Error::invalid(failure(url, &format!("it is {name}, not a page or text. Download it from a cell")).message)
}

pub(super) async fn read(url: Url, content_type: String, bytes: Vec<u8>) -> Result<WebPage> {
    if Kind::of(&url, &content_type)?.is_pdf(&bytes) {
        let pdf = pdf::read(bytes).await.map_err(|cause| Error::invalid(failure(&url, &cause).message))?;
        return Ok(WebPage { url: url.into(), title: pdf.title, text: pdf.text });
    }
    let (sender, page) = oneshot::channel();
    let failed = failure(&url, "its text could not be read");
    let reader = thread::Builder::new().name("web-page".into()).stack_size(STACK_BYTES);
    reader.spawn(move || drop(sender.send(page_of(&url, &content_type, &bytes)))).map_err(|_| failed.clone())?;
    page.await.map_err(|_| failed)?
}

fn page_of(url: &Url, content_type: &str, bytes: &[u8]) -> Result<WebPage> {
    let kind = Kind::of(url, content_type)?;
    let text = encoding(content_type, bytes).decode(bytes).0;
    if text.chars().take(HEAD_BYTES).any(|c| c == '\0') && (kind != Kind::Html || !text.contains("</")) {
        return Err(not_text(url, &format!("binary data, sent as \"{content_type}\"")));
    }
    let opening = text.trim_start().chars().take(14).collect::<String>().to_lowercase();
    let looks_like_html = opening.starts_with("<!doctype html") || opening.starts_with("<html");
    if kind == Kind::Html || (kind != Kind::Text && looks_like_html) {
        return html::read(url, &text);
    }
    Ok(WebPage { url: url.to_string(), title: None, text: text.into_owned() })
}

/// Picks the body's encoding. A byte-order mark, which decoding checks for, overrides the result.
fn encoding(content_type: &str, bytes: &[u8]) -> &'static Encoding {
    static DECLARED: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:^[^<]*;|<meta\s[^>]*|<\?xml[^>]*)\s*(?:charset|encoding)\s*=\s*["']?([\w:-]+)"#).ok()
    });
    let declared =
        |text: &[u8]| Encoding::for_label_no_replacement(DECLARED.as_ref()?.captures(text)?.get(1)?.as_bytes());
    // Servers often claim Latin-1 by default, and text in another encoding is almost never valid UTF-8 by chance.
    if !bytes.is_ascii() && !bytes.contains(&0) && str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let in_document = || declared(&bytes[..bytes.len().min(HEAD_BYTES)]).map(Encoding::output_encoding);
    declared(content_type.as_bytes()).or_else(in_document).unwrap_or_else(|| {
        let mut detector = chardetng::EncodingDetector::new();
        detector.feed(&bytes[..bytes.len().min(1 << 20)], true);
        detector.guess(None, true)
    })
}
