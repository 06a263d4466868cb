//! A file's content without the time at which it was written.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use regex::bytes::{Captures, Regex};

/// Of a file, and of all that is unpacked from it. Beyond it, only hashes are compared.
pub const MAX_BYTES: u64 = 128 << 20;

const XML_DATES: &str =
    r"(?-u)<(dc:date|dcterms:created|dcterms:modified|meta:creation-date|xmp:\w+Date|xmpMM:\w+ID)\b[^>]*>[^<]*";
/// With the offsets and lengths that a date of another length moves.
const PDF_DATES: &str =
    r"(?-u)/(Creation|Mod)Date\s*\([^)]*\)|/ID\s*\[[^\]]*\]|/Length \d+|startxref\s+\d+|\d{10} \d{5} n";
const PDF_STREAM: &str = r"(?s-u)stream\r?\n(.*?)endstream";
const PDF_INDEX: &str = r"(?s-u)/Type\s*/XRef.*?endstream";
/// Matplotlib salts these anew for each file.
const SVG_IDS: &str = r##"(?-u)(id="|url\(#|href="#)([A-Za-z]\w*[0-9a-f]{10})\b"##;

/// `None` if it is damaged, or unpacks to too much.
pub fn timeless(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut room = MAX_BYTES;
    let mut unpack = |from: &mut dyn Read| {
        let mut content = Vec::new();
        let read = from.take(room + 1).read_to_end(&mut content);
        let left = room.checked_sub(content.len() as u64);
        room = left.unwrap_or(0);
        left.and(read.ok()).map(|_| content)
    };
    if bytes.starts_with(b"\x1f\x8b") {
        svg(&unpack(&mut MultiGzDecoder::new(bytes))?)
    } else if bytes.starts_with(b"PK\x03\x04") {
        let (mut archive, mut parts) = (zip::ZipArchive::new(Cursor::new(bytes)).ok()?, Vec::new());
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).ok()?;
            let (name, mut content) = (entry.name_raw().to_owned(), unpack(&mut entry)?);
            if name == b"docProps/core.xml" || name == b"meta.xml" {
                content = without(XML_DATES, &content)?;
            }
            parts.push([b"\n== ", &name[..], b"\n", &content].concat());
        }
        parts.sort();
        Some(parts.concat())
    } else if bytes.starts_with(b"%PDF") {
        let inflate = |found: &Captures| unpack(&mut ZlibDecoder::new(&found[1])).unwrap_or_else(|| found[0].to_vec());
        let plain = Regex::new(PDF_STREAM).ok()?.replace_all(&without(PDF_INDEX, bytes)?, inflate).into_owned();
        without(XML_DATES, &without(PDF_DATES, &plain)?)
    } else if bytes.starts_with(b"\x89PNG") {
        png(bytes)
    } else {
        svg(bytes)
    }
}

fn without(pattern: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    Some(Regex::new(pattern).ok()?.replace_all(bytes, &b""[..]).into_owned())
}

/// Anything else is returned as it is.
fn svg(bytes: &[u8]) -> Option<Vec<u8>> {
    let head = &bytes[..bytes.len().min(1024)];
    if !head.starts_with(b"<") || !head.windows(4).any(|it| it == b"<svg") {
        return Some(bytes.to_vec());
    }
    let mut numbers = HashMap::new();
    let renumber = |found: &Captures| {
        let next = numbers.len();
        [&found[1], format!("id{}", numbers.entry(found[2].to_vec()).or_insert(next)).as_bytes()].concat()
    };
    Some(Regex::new(SVG_IDS).ok()?.replace_all(&without(XML_DATES, bytes)?, renumber).into_owned())
}

fn png(bytes: &[u8]) -> Option<Vec<u8>> {
    let (signature, mut rest) = bytes.split_at_checked(8)?;
    let mut kept = signature.to_vec();
    while let Some(length) = rest.first_chunk().map(|it| u32::from_be_bytes(*it) as usize) {
        let (chunk, after) = rest.split_at_checked(length.checked_add(12)?)?;
        let (kind, content) = chunk[4..].split_at(4);
        let names_time = content.starts_with(b"Creation Time\0") || content.starts_with(b"date:");
        if kind != b"tIME" && !(kind.ends_with(b"Xt") && names_time) {
            kept.extend(chunk);
        }
        rest = after;
    }
    Some(kept)
}
