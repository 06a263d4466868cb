//! Turns a notebook file's bytes into text with LF line ends, and changed text back into bytes of the same kind.

use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
};

use encoding_rs::{Encoding, UTF_8};

use crate::{encoding, line_ends};

const HEAD_BYTES: usize = 64 << 10;
const BOM: &str = "\u{feff}";
/// DOS programs end a file with Ctrl+Z.
const DOS_END: char = '\u{1a}';

pub(super) struct FileText<'a> {
    /// The whole file, decoded. A large notebook is nearly always plain UTF-8, and is then not copied.
    decoded: Cow<'a, str>,
    /// Set if the file has other line ends than LF.
    with_line_feeds: Option<String>,
    encoding: &'static Encoding,
}

impl<'a> FileText<'a> {
    /// Invalid bytes are an error, because code that lost a character could run and give a wrong result.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, String> {
        // Of valid UTF-8, the start is enough to tell whether it is text.
        let head = if str::from_utf8(bytes).is_ok() { &bytes[..bytes.len().min(HEAD_BYTES)] } else { bytes };
        let guess = encoding::detect(head, head.len() < bytes.len())
            .map_err(|format| format!("it is {format}, not UTF-8 text"))?;
        let is_legacy = guess.output_encoding() != UTF_8;
        let encoding = if is_legacy { declared_encoding(bytes).unwrap_or(guess) } else { guess };
        let (decoded, is_damaged) = encoding.decode_without_bom_handling(bytes);
        if is_damaged {
            let line = decoded.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
            return Err(format!("line {line} is not valid {}. Save the file as UTF-8", encoding.name()));
        }
        let mut file = Self { decoded, with_line_feeds: None, encoding };
        file.with_line_feeds = file.content().contains('\r').then(|| line_ends::as_line_feeds(file.content()));
        Ok(file)
    }

    pub fn text(&self) -> &str {
        self.with_line_feeds.as_deref().unwrap_or(self.content())
    }

    fn content(&self) -> &str {
        self.decoded.strip_prefix(BOM).unwrap_or(&self.decoded).trim_end_matches(DOS_END)
    }

    /// `text` with this file's line ends, byte-order mark and encoding. An error gives the cause and what to do.
    pub fn encode(&self, mut text: String) -> Result<Vec<u8>, String> {
        if self.with_line_feeds.is_some() {
            text = line_ends::restore(self.content(), &text);
        }
        if self.decoded.starts_with(BOM) {
            text.insert_str(0, BOM);
        }
        text.push_str(&self.decoded[self.decoded.trim_end_matches(DOS_END).len()..]);
        let is_missing = |character: &&str| self.encoding.encode(character).2;
        let missing = if self.encoding.output_encoding() == UTF_8 {
            None
        } else {
            text.matches(|character: char| !character.is_ascii()).find(is_missing).map(str::to_owned)
        };
        encoding::encode(text.into_bytes(), self.encoding).ok_or_else(|| {
            let name = self.encoding.name();
            let missing = missing.unwrap_or_default();
            format!("it is in {name}, which has no \"{missing}\". Use another character, or save it as a new file")
        })
    }
}

/// Python's `# -*- coding: NAME -*-`, on the first or second line.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    bytes.split(|byte| *byte == b'\n').take(2).filter(|line| line.starts_with(b"#")).find_map(|line| {
        let line = String::from_utf8_lossy(line);
        let name = line.split_once("coding")?.1.strip_prefix([':', '='])?.split_whitespace().next()?;
        let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], "")];
        spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes())).filter(|e| *e != UTF_8)
    })
}

/// How a file spells each line of `new`. A line that it had keeps its spelling, with its escapes, indent or comment
/// mark. `old` has each such line with that spelling, and `spell` gives the others theirs.
pub(super) fn respell<'a, 'b>(
    old: impl IntoIterator<Item = (String, &'a str)>,
    new: impl IntoIterator<Item = &'b str>,
    spell: impl Fn(&str) -> String,
) -> Vec<Cow<'a, str>> {
    let mut spellings = HashMap::<String, VecDeque<&str>>::new();
    for (line, spelling) in old {
        spellings.entry(line).or_default().push_back(spelling);
    }
    let respelled = |line: &str| match spellings.get_mut(line).and_then(VecDeque::pop_front) {
        Some(spelling) => Cow::Borrowed(spelling),
        None => Cow::Owned(spell(line)),
    };
    new.into_iter().map(respelled).collect()
}

/// As `respell`, for the lines of a cell in a text format. `read` gives what an old line stands for. A cell lacks the
/// spaces that end its last line, so that line is recognised without them.
pub(super) fn respell_lines(
    old: &str,
    new: &str,
    read: impl Fn(&str) -> String,
    spell: impl Fn(&str) -> String,
) -> String {
    let mut old_lines: Vec<_> = old.lines().map(|line| (read(line), line)).collect();
    if let Some((last, _)) = old_lines.last_mut() {
        last.truncate(last.trim_end().len());
    }
    respell(old_lines, new.lines(), spell).join("\n")
}
