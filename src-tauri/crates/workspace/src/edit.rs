//! Replaces one passage of a text file, and leaves every other byte as it was.

use std::{io::Read, ops::Range};

use assay_protocol::{ErrorKind, Result, limits};
use encoding_rs::{Encoding, UTF_8};
use memchr::memmem::Finder;

use crate::{
    Workspace,
    encoding::{self, encode},
    failure,
    line_ends::as_line_feeds,
    write,
};

const MAX_LISTED_MATCHES: usize = 5;

impl Workspace {
    /// `old` must occur exactly once; any line end matches any other. Returns the line on which it began.
    pub fn edit_text(&self, path: &str, old: &str, new: &str) -> Result<usize> {
        let failed = failure::for_io("edit", path);
        let refuse = |cause: String| failure::refusal(ErrorKind::Invalid, "edit", path, cause);
        let opened = self.open()?;
        let target = opened.locate("edit", path)?;
        let mut bytes = Vec::new();
        opened.file("edit", path)?.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(&failed)?;
        if bytes.len().max(new.len()) > limits::TEXT_BYTES {
            let cause = format!("the limit is {} MiB. Change it in a cell", limits::TEXT_BYTES / limits::MIB);
            return Err(failure::refusal(ErrorKind::Limit, "edit", path, cause));
        }
        let encoding =
            encoding::detect(&bytes, false).map_err(|format| refuse(format!("it is {format}, and not text")))?;
        let name = encoding.name();
        let mut text = decode(bytes, encoding).ok_or_else(|| {
            refuse(format!("it has bytes that are not {name}, and would be lost. Change it in a cell"))
        })?;

        let (range, line) = find_once(&text, old).map_err(refuse)?;
        let new = as_line_feeds(new).replace('\n', line_end_near(&text, range.start));
        text.splice(range, new.into_bytes());
        let bytes = encode(text, encoding).ok_or_else(|| {
            refuse(format!("it is in {name}, which lacks a character of `new`. Use another, or save it as UTF-8"))
        })?;
        write::replace(&opened.dir, &target, &bytes).map_err(&failed)?;
        Ok(line)
    }
}

/// Converts to UTF-8, or gives `None` if converting back would change the bytes. UTF-8 is returned as it is, even if it
/// is damaged.
fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> Option<Vec<u8>> {
    if encoding == UTF_8 {
        return Some(bytes);
    }
    let text = encoding.decode_without_bom_handling(&bytes).0.into_owned().into_bytes();
    (encode(text.clone(), encoding)? == bytes).then_some(text)
}

/// The byte range of the only occurrence of `old`, and the number of its first line.
fn find_once(text: &[u8], old: &str) -> Result<(Range<usize>, usize), String> {
    if old.is_empty() {
        return Err("`old` is empty. Give the text to replace, or use write_file".into());
    }
    // The search runs on a copy with LF for every line end. These are the offsets of the bytes that the copy keeps.
    let kept_offsets = || (0..text.len()).filter(|at| *at == 0 || text[at - 1..=*at] != *b"\r\n");
    let normalised: Vec<u8> = kept_offsets().map(|at| if text[at] == b'\r' { b'\n' } else { text[at] }).collect();
    let old = as_line_feeds(old);
    let finder = Finder::new(&old);
    // Matches that overlap count too.
    let next = |at: &usize| finder.find(&normalised[at + 1..]).map(|further| at + 1 + further);
    let offsets: Vec<usize> = std::iter::successors(finder.find(&normalised), next).take(MAX_LISTED_MATCHES).collect();
    let line = |at: usize| memchr::memchr_iter(b'\n', &normalised[..at]).count() + 1;
    let original = |at: usize| kept_offsets().nth(at).unwrap_or(text.len());
    match offsets[..] {
        [] => Err("`old` is not in it. Read the file, and copy the text exactly, with its spaces".into()),
        [at] => Ok((original(at)..original(at + old.len()), line(at))),
        _ => {
            let lines = offsets.iter().map(|at| line(*at).to_string()).collect::<Vec<_>>().join(", ");
            Err(format!("`old` is in it more than once, as on lines {lines}. Give more of the text around it"))
        }
    }
}

/// The line end of the line at `at`, or of the line before if that line has none.
fn line_end_near(text: &[u8], at: usize) -> &'static str {
    let after = memchr::memchr2(b'\r', b'\n', &text[at..]).map(|further| at + further);
    match after.or_else(|| memchr::memrchr2(b'\r', b'\n', text)) {
        Some(end) if text[end..].starts_with(b"\r\n") || text[..=end].ends_with(b"\r\n") => "\r\n",
        Some(end) if text[end] == b'\r' => "\r",
        _ => "\n",
    }
}
