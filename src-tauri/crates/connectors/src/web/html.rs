//! Converts a web page's readable content to Markdown.

use std::time::{Duration, Instant};

use assay_protocol::Error;
use dom_query::{Document, NodeRef};
use htmd::{
    HtmlToMarkdown,
    options::{BulletListMarker, Options},
};
use html5ever::{ParseOpts, tendril::TendrilSink};
use reqwest::Url;

use super::{WebPage, failure, table};

const MAX_DEPTH: usize = 512;
const PARSE_TIMEOUT: Duration = Duration::from_secs(20);
const CHUNK_BYTES: usize = 4096;
const NON_CONTENT_SELECTORS: &str = "head, script, style, noscript, template, svg, canvas, iframe, object, nav, dialog, button, select, \
    textarea, annotation, annotation-xml, [hidden]:not([hidden=until-found]), [role=navigation], [role=banner], \
    [role=contentinfo], [role=search], [role=dialog], [style*='display:none'], [style*='display: none'], \
    body > header:not(:has(h1)), body > footer";

pub(super) fn read(url: &Url, html: &str) -> Result<WebPage, Error> {
    let document = parse(html).map_err(|cause| Error::limit(failure(url, &cause).message))?;
    let why_blank = why_blank(&document, url);
    let title = document.select("head title").first().text().split_whitespace().collect::<Vec<_>>().join(" ");
    let base = document.select("base[href]").attr("href").and_then(|href| url.join(&href).ok());
    document.select(NON_CONTENT_SELECTORS).remove();
    for (selector, attribute) in [("a[href]", "href"), ("img[src]", "src")] {
        for node in document.select(selector).nodes() {
            resolve(node, attribute, base.as_ref().unwrap_or(url));
        }
    }
    keep_notation(&document);
    table::unwrap_layout(&document);

    let main = document.select("main, [role=main]");
    let has_main = main.length() == 1 && !main.text().trim().is_empty();
    let content = if has_main { main.html() } else { document.html() };
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).add_handler(vec!["table"], table::write).build();
    let text = converter.convert(&*content).map_err(|error| failure(url, &error.to_string()))?;
    if text.trim().is_empty() {
        return Err(failure(url, &why_blank));
    }
    Ok(WebPage { url: url.to_string(), title: Some(title).filter(|title| !title.is_empty()), text })
}

/// Explains why a page has no text. A DOI often leads to a page that only forwards to the publisher's.
fn why_blank(document: &Document, url: &Url) -> String {
    let forwards_to = document.select("meta[http-equiv]").iter().find_map(|meta| {
        meta.attr("http-equiv").filter(|name| name.eq_ignore_ascii_case("refresh"))?;
        url.join(meta.attr("content")?.split_once('=')?.1.trim_matches([' ', '\'', '"'])).ok()
    });
    match forwards_to {
        Some(next) => format!("it has no text, and only forwards to {:.2000}", next.as_str()),
        None if document.select("script").exists() => "it has no text without its scripts, which are not run".into(),
        None => "it has no text".into(),
    }
}

/// Parses in chunks, to check the limits on the way: the parser's time grows with the square of the nesting depth.
fn parse(mut html: &str) -> Result<Document, String> {
    let too_deep = || format!("its elements are nested more than {MAX_DEPTH} deep");
    let mut parser = html5ever::parse_document(Document::default(), ParseOpts::default());
    let started = Instant::now();
    while !html.is_empty() {
        let (chunk, rest) = html.split_at(html.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        html = rest;
        let mut open = std::iter::successors(Some(parser.tokenizer.sink.sink.root()), NodeRef::last_child);
        if open.nth(MAX_DEPTH).is_some() {
            return Err(too_deep());
        }
        if started.elapsed() > PARSE_TIMEOUT {
            return Err(format!("reading its HTML took more than {} s", PARSE_TIMEOUT.as_secs()));
        }
    }
    let document = parser.finish();
    if is_deeper(document.root(), MAX_DEPTH) { Err(too_deep()) } else { Ok(document) }
}

fn is_deeper(node: NodeRef, limit: usize) -> bool {
    limit == 0 || node.children_it(false).any(|child| is_deeper(child, limit - 1))
}

/// Makes a link's or image's URL absolute. A link within the page, or an inline image, is replaced by its text.
fn resolve(node: &NodeRef, attribute: &str, base: &Url) {
    let target = node.attr(attribute).filter(|target| !target.starts_with('#')).and_then(|t| base.join(&t).ok());
    match target.filter(|url| matches!(url.scheme(), "http" | "https" | "ftp" | "mailto")) {
        Some(url) => node.set_attr(attribute, url.as_str()),
        None => {
            node.rename("span");
            if let Some(words) = node.attr("alt") {
                node.set_text(words);
            }
        }
    }
}

/// Preserves formulas and superscripts. Markdown has no superscripts, and 10<sup>5</sup> must not become 105.
fn keep_notation(document: &Document) {
    for node in document.select("math[alttext]").nodes() {
        node.set_text(node.attr_or("alttext", ""));
        node.rename("code");
    }
    for node in document.select("sup").nodes().iter().filter(|node| !node.text().trim().is_empty()) {
        let is_word = node.text().chars().all(char::is_alphanumeric);
        node.prepend_child(&document.tree.new_text(if is_word { "^" } else { "^(" }));
        if !is_word {
            node.append_child(&document.tree.new_text(")"));
        }
    }
}
