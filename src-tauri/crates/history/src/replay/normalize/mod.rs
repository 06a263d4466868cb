//! Removes from a file what its format changes on every write: timestamps, generated ids and compression.
//!
//! Each rule applies only where the format stores such a value, so that a date or an id in the data is kept.

mod markup;

use std::{
    io::{Cursor, Read},
    ops::Range,
};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use regex::bytes::{Captures, Regex};

/// Limits the size of a file, and of everything unpacked from it. Larger files are compared only by hash.
pub const MAX_BYTES: u64 = 128 << 20;
/// How far archives inside archives are opened.
const MAX_NESTING: usize = 3;

const XML_DATES: &str =
    r"(?-u)<(dc:date|dcterms:created|dcterms:modified|meta:creation-date|xmp:\w+Date|xmpMM:\w+ID)\b[^>]*>[^<]*";
/// Matches a PDF's dates, and also the offsets and lengths that change when a date's length does.
const PDF_DATES: &str =
    r"(?-u)/(Creation|Mod)Date\s*\([^)]*\)|/ID\s*\[[^\]]*\]|/Length \d+|startxref\s+\d+|\d{10} \d{5} n";
const PDF_STREAM: &str = r"(?s-u)stream\r?\n(.*?)endstream";
const PDF_INDEX: &str = r"(?s-u)/Type\s*/XRef.*?endstream";
const POSTSCRIPT_DATE: &str = r"(?m-u)^%%CreationDate:.*";
const RTF_DATES: &str = r"(?-u)\{\\(creatim|revtim)(\\[a-z]+\d+)*\s*\}";
/// The comments with which xtable, stargazer and tikzDevice open a LaTeX file.
const LATEX_DATES: &str =
    r"(?m-u)^(% latex table generated in R .*\r?\n% .*|% Date and time: .*|% Created by tikzDevice .*)";
const FITS_DATE: &str = r"(?-u)\A((?:.{80}){1,144}?)DATE    = .{70}";
const STATA_DATE: &str = r"(?s-u)<timestamp>.{0,18}</timestamp>";

/// Returns the normalised content, or `None` if the file is damaged or unpacks to more than `MAX_BYTES`.
pub fn normalized(bytes: &[u8]) -> Option<Vec<u8>> {
    Unpacker { bytes_left: MAX_BYTES }.normalized(bytes, 0)
}

struct Unpacker {
    bytes_left: u64,
}

impl Unpacker {
    fn read(&mut self, from: impl Read) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        let read = from.take(self.bytes_left + 1).read_to_end(&mut content);
        let left = self.bytes_left.checked_sub(content.len() as u64);
        self.bytes_left = left.unwrap_or(0);
        left.and(read.ok()).map(|_| content)
    }

    fn normalized(&mut self, bytes: &[u8], depth: usize) -> Option<Vec<u8>> {
        match bytes {
            _ if depth > MAX_NESTING => Some(bytes.to_vec()),
            [0x1f, 0x8b, ..] => {
                let content = self.read(MultiGzDecoder::new(bytes))?;
                self.normalized(&content, depth + 1)
            }
            [b'P', b'K', 3, 4, ..] => self.zip(bytes, depth),
            _ if bytes.get(257..262) == Some(b"ustar") => self.tar(bytes, depth),
            _ if bytes.starts_with(b"%PDF") => self.pdf(bytes),
            _ => single_file(bytes),
        }
    }

    fn zip(&mut self, bytes: &[u8], depth: usize) -> Option<Vec<u8>> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        let mut parts = Vec::new();
        let is_open_document = archive.index_for_name("mimetype").is_some();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).ok()?;
            let name = entry.name_raw().to_owned();
            let content = self.read(entry)?;
            let content = if name == b"docProps/core.xml" || (name == b"meta.xml" && is_open_document) {
                without(XML_DATES, &content)?
            } else {
                self.normalized(&content, depth + 1).unwrap_or(content)
            };
            parts.push([b"\n== ", &name[..], b"\n", &content].concat());
        }
        parts.sort();
        Some(parts.concat())
    }

    /// Keeps each member's name, kind, link and content, and drops its times and its owner.
    fn tar(&mut self, mut rest: &[u8], depth: usize) -> Option<Vec<u8>> {
        let mut kept = Vec::new();
        while let Some((header, after)) = rest.split_at_checked(512).filter(|(header, _)| header[0] != 0) {
            let size = str::from_utf8(&header[124..136]).ok()?.trim_matches(['\0', ' ']);
            let size = usize::from_str_radix(size, 8).ok()?;
            let content = after.get(..size)?;
            if header[156] == b'x' {
                kept.extend(without(r"(?m-u)^\d+ [acm]time=.*\n", content)?);
            } else {
                let fields = [&header[..100], &header[156..257], &header[345..500]];
                kept.extend(
                    b"\n== ".iter().chain(fields.into_iter().flatten().filter(|byte| **byte != 0)).chain(b"\n"),
                );
                kept.extend(self.normalized(content, depth + 1).unwrap_or_else(|| content.to_vec()));
            }
            rest = after.get(size.next_multiple_of(512)..)?;
        }
        kept.extend(rest.iter().filter(|byte| **byte != 0));
        Some(kept)
    }

    /// A page's content is in streams, so dates and offsets are dropped only outside those.
    fn pdf(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let bytes = without(PDF_INDEX, bytes)?;
        let dates = Regex::new(PDF_DATES).ok()?;
        let mut kept = Vec::new();
        let mut copied = 0;
        for stream in Regex::new(PDF_STREAM).ok()?.captures_iter(&bytes) {
            let before = &bytes[copied..stream.get(0)?.start()];
            let dictionary = &before[before.len().saturating_sub(200)..];
            let content = self.read(ZlibDecoder::new(&stream[1])).unwrap_or_else(|| stream[1].to_vec());
            kept.extend(dates.replace_all(before, &b""[..]).iter());
            if contains(dictionary, b"/ObjStm") {
                kept.extend(dates.replace_all(&content, &b""[..]).iter());
            } else if contains(dictionary, b"/Metadata") {
                kept.extend(without(XML_DATES, &content)?);
            } else {
                kept.extend(content);
            }
            copied = stream.get(0)?.end();
        }
        kept.extend(dates.replace_all(&bytes[copied..], &b""[..]).iter());
        Some(kept)
    }
}

/// Normalises a file that is not an archive. A format with no rule is returned unchanged.
fn single_file(bytes: &[u8]) -> Option<Vec<u8>> {
    let starts = |start: &[u8]| bytes.starts_with(start);
    match bytes {
        _ if starts(b"\x89PNG") => png(bytes),
        _ if starts(b"%!PS") => without_first(POSTSCRIPT_DATE, bytes),
        _ if starts(b"{\\rtf") => without(RTF_DATES, bytes),
        _ if starts(b"<stata_dta>") => without_first(STATA_DATE, bytes),
        _ if starts(b"SIMPLE  =") => Some(Regex::new(FITS_DATE).ok()?.replace(bytes, &b"$1"[..]).into_owned()),
        _ if starts(b"MATLAB 5.0 MAT-file") => without_range(bytes, 0..116),
        // SPSS.
        _ if starts(b"$FL2") || starts(b"$FL3") => without_range(bytes, 92..109),
        // Stata before version 13.
        [113..=115, 1 | 2, 1, 0, ..] => without_range(bytes, 91..109),
        _ if starts(b"HEADER RECORD*******LIB") => sas_transport(bytes),
        [b'%', ..] | [b'\n', b'%', ..] => without(LATEX_DATES, bytes),
        _ => markup::normalized(bytes),
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

fn without(pattern: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    Some(Regex::new(pattern).ok()?.replace_all(bytes, &b""[..]).into_owned())
}

fn without_first(pattern: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    Some(Regex::new(pattern).ok()?.replace(bytes, |_: &Captures| b"").into_owned())
}

fn without_range(bytes: &[u8], range: Range<usize>) -> Option<Vec<u8>> {
    Some([bytes.get(..range.start)?, bytes.get(range.end..)?].concat())
}

/// The library's header and the first member's header each hold a creation time and a modification time.
fn sas_transport(bytes: &[u8]) -> Option<Vec<u8>> {
    without_range(&without_range(bytes, 464..496)?, 144..176)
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
