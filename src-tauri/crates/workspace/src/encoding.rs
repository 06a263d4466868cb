//! Guesses the encoding of text.

use std::{borrow::Cow, sync::LazyLock};

use assay_protocol::{Error, ErrorKind};
use chardetng::EncodingDetector;
use encoding_rs::{Encoding, MACINTOSH, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

use crate::{binary, failure};

/// The fewest non-ASCII letters from which one Latin code page can be told from another.
const ENOUGH_LETTERS: usize = 20;
/// How far into a file a declaration of its encoding is looked for.
const DECLARATION_BYTES: usize = 4096;

/// The encoding of a file that starts with `head`, or what the file is if it is not text.
/// With `is_cut`, more may follow.
pub(crate) fn detect(head: &[u8], is_cut: bool) -> Result<&'static Encoding, &'static str> {
    if let Some(format) = binary::known_format(head) {
        return Err(format);
    }
    if let Some(encoding) = Encoding::for_bom(head).map(|(encoding, _)| encoding).or_else(|| unmarked_utf16(head)) {
        return Ok(encoding);
    }
    if binary::looks_binary(head) {
        return Err("a binary file");
    }
    Ok(if is_mostly_utf8(head, is_cut) { UTF_8 } else { declared(head).unwrap_or_else(|| guess_legacy(head)) })
}

/// Like `detect`, with a refusal of `action` on `path` if the file is not text.
pub(crate) fn detect_or_refuse(
    head: &[u8],
    is_cut: bool,
    action: &str,
    path: &str,
) -> Result<&'static Encoding, Error> {
    detect(head, is_cut).map_err(|format| {
        let cause = format!("it is {format}, which cannot be shown as text. Open it in a cell");
        failure::refusal(ErrorKind::Invalid, action, path, cause)
    })
}

/// Decodes without the byte-order mark. With `is_cut`, an incomplete last character is dropped.
pub(crate) fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding, is_cut: bool) -> Cow<'a, str> {
    let mut text = encoding.decode_with_bom_removal(bytes).0;
    if is_cut && text.ends_with(char::REPLACEMENT_CHARACTER) {
        text.to_mut().pop();
    }
    text
}

/// The legacy encoding that a web page or an XML file declares. It wins over a guess, which is unreliable on a few
/// words.
fn declared(head: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?is-u)\A\s*<(?:\?xml[^>]*encoding|(?:.*?<)?meta\s[^>]*charset)\s*=\s*["']?([\w-]+)"#)
            .expect("the pattern is valid")
    });
    let label = DECLARATION.captures(&head[..head.len().min(DECLARATION_BYTES)])?.get(1)?;
    Encoding::for_label(label.as_bytes()).filter(|named| named.is_ascii_compatible() && *named != UTF_8)
}

/// Guesses the encoding of text that is not UTF-8.
pub(crate) fn guess_legacy(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new();
    detector.feed(bytes, false);
    let guess = detector.guess(None, false);
    // A table in plain ASCII but for "µM" or "°C" is also valid Chinese. Other scripts come in whole words.
    let has_words = bytes.windows(3).any(|run| run.iter().all(|byte| !byte.is_ascii()))
        || (guess == SHIFT_JIS && has_katakana_word(bytes));
    let letters = bytes.iter().filter(|byte| **byte >= 0xc0).count();
    // The detector does not know Mac Roman, which Excel's "CSV (Macintosh)" writes with bare carriage returns.
    if !has_words && bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
        return MACINTOSH;
    }
    if has_words || (guess.is_single_byte() && letters >= ENOUGH_LETTERS) { guess } else { WINDOWS_1252 }
}

/// In Shift-JIS, the second byte of most katakana is ASCII, so their words hold no run of other bytes.
fn has_katakana_word(bytes: &[u8]) -> bool {
    bytes.windows(3).any(|run| run[0] == 0x83 && matches!(run[2], 0x81..=0x83))
}

/// Whether to read it as UTF-8. A cut head may end inside a character, and a few damaged bytes are tolerated.
pub(crate) fn is_mostly_utf8(head: &[u8], is_cut: bool) -> bool {
    let good: usize = head.utf8_chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    let bad = head.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let only_cut = str::from_utf8(head).err().is_none_or(|error| is_cut && error.error_len().is_none());
    only_cut || good >= 4 * bad
}

/// Without a byte-order mark, UTF-16 shows as printable ASCII with a zero beside each character.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let mostly = |low: usize| {
        let is_ascii = |pair: &&[u8]| pair[1 - low] == 0 && matches!(pair[low], 9 | 10 | 13 | 32..=126);
        head.chunks_exact(2).filter(is_ascii).count() * 3 > head.len()
    };
    [(0, UTF_16LE), (1, UTF_16BE)].into_iter().find(|(low, _)| mostly(*low)).map(|(_, encoding)| encoding)
}

/// `text` is UTF-8. `None` if the encoding lacks one of its characters.
pub(crate) fn encode(text: Vec<u8>, encoding: &'static Encoding) -> Option<Vec<u8>> {
    if encoding == UTF_8 {
        return Some(text);
    }
    let text = String::from_utf8(text).ok()?;
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(order).collect());
    }
    let (bytes, _, is_lossy) = encoding.encode(&text);
    (!is_lossy).then(|| bytes.into_owned())
}
