//! Finds known secrets in bytes: whole or cut short, as they are or as programs escape them.

use std::{collections::BTreeSet, ops::Range};

use aho_corasick::AhoCorasick;
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Fingerprint, Secret};

/// A fragment of a secret is masked if it is at least this long. Every such fragment contains a whole anchor.
const FRAGMENT_BYTES: usize = 16;
/// The search looks for pieces of this length, called anchors, and then compares the bytes around each.
const ANCHOR_BYTES: usize = 8;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A secret that was found in a text.
pub(crate) struct Hit<'a> {
    pub range: Range<usize>,
    pub name: &'a str,
}

pub(crate) struct Matcher {
    anchors: AhoCorasick,
    /// What each anchor is a part of.
    anchor_sources: Vec<AnchorSource>,
    spellings: Vec<Spelling>,
}

/// What an anchor belongs to.
enum AnchorSource {
    Spelling {
        index: usize,
        offset: usize,
    },
    /// A secret whose value is no longer known.
    Former(Fingerprint),
}

/// One way that a secret can appear: plain, escaped or encoded.
struct Spelling {
    name: String,
    bytes: Vec<u8>,
    rule: MatchRule,
}

/// When a spelling counts as found. Short and common values need more context.
#[derive(Clone, Copy, PartialEq)]
enum MatchRule {
    /// Only as a whole word that follows the secret's name.
    AfterName,
    /// Only as a whole word.
    AsWord,
    /// Anywhere, but only in full.
    Whole,
    /// Anywhere, in full or as a fragment.
    AlsoInPart,
}

impl Matcher {
    pub fn new(secrets: &[Secret], former: Vec<Fingerprint>) -> Self {
        let spellings: Vec<Spelling> = secrets.iter().flat_map(spellings).collect();
        let mut anchors = Vec::new();
        let mut anchor_sources = Vec::new();
        for (index, Spelling { bytes, .. }) in spellings.iter().enumerate() {
            let length = bytes.len().min(ANCHOR_BYTES);
            let last = bytes.len() - length;
            for offset in (0..last).step_by(ANCHOR_BYTES).chain([last]) {
                anchors.push(bytes[offset..offset + length].to_vec());
                anchor_sources.push(AnchorSource::Spelling { index, offset });
            }
        }
        for fingerprint in former.into_iter().filter(|it| !it.start.is_empty()) {
            anchors.push(fingerprint.start.clone().into_bytes());
            anchor_sources.push(AnchorSource::Former(fingerprint));
        }
        let anchors = AhoCorasick::new(anchors).expect("the anchors of a few small files fit in an automaton");
        Self { anchors, anchor_sources, spellings }
    }

    /// The hits may overlap.
    pub fn find(&self, salt: &str, text: &[u8]) -> Vec<Hit<'_>> {
        let mut hits: Vec<Hit> = Vec::new();
        for anchor in self.anchors.find_overlapping_iter(text) {
            let hit = match &self.anchor_sources[anchor.pattern()] {
                AnchorSource::Spelling { index, offset } => {
                    self.spellings[*index].extend_match(text, anchor.start(), *offset)
                }
                AnchorSource::Former(fingerprint) => {
                    let range = anchor.start()..anchor.start().saturating_add(fingerprint.length);
                    let is_same = text.get(range.clone()).is_some_and(|it| fingerprint.matches(salt, it));
                    is_same.then_some(Hit { range, name: &fingerprint.name })
                }
            };
            hits.extend(hit.filter(|hit| hits.last().is_none_or(|last| last.range != hit.range)));
        }
        hits
    }
}

impl Spelling {
    /// Extends an anchor's match in both directions. The spelling's byte `offset` is at `position` in the text.
    fn extend_match(&self, text: &[u8], position: usize, offset: usize) -> Option<Hit<'_>> {
        let is_same = |(own, other): &(&u8, &u8)| own == other;
        let before = self.bytes[..offset].iter().rev().zip(text[..position].iter().rev()).take_while(is_same).count();
        let after = self.bytes[offset..].iter().zip(&text[position..]).take_while(is_same).count();
        let mut range = position - before..position + after;
        let is_whole = range.len() == self.bytes.len();
        let is_word = || starts_word(text, range.start) && !text.get(range.end).is_some_and(u8::is_ascii_alphanumeric);
        let is_hit = match self.rule {
            MatchRule::AfterName => is_whole && is_word() && follows_name(&text[..range.start], &self.name),
            MatchRule::AsWord => is_whole && is_word(),
            MatchRule::Whole => is_whole,
            MatchRule::AlsoInPart => is_whole || range.len() >= FRAGMENT_BYTES || touches_ellipsis(text, &range),
        };
        if !is_whole {
            // Two different characters can share their first or last bytes.
            let is_inside_character = |at: usize| text.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
            range.start = range.clone().find(|at| !is_inside_character(*at))?;
            range.end = (range.start..=range.end).rfind(|at| !is_inside_character(*at))?;
        }
        (is_hit && !range.is_empty()).then_some(Hit { range, name: &self.name })
    }
}

fn spellings(secret: &Secret) -> Vec<Spelling> {
    let value = &secret.value;
    let is_word_or_number = value.chars().all(char::is_alphabetic) || value.chars().all(char::is_numeric);
    let rule = if secret.is_common() {
        MatchRule::AfterName
    } else if value.len() < ANCHOR_BYTES || (value.len() < FRAGMENT_BYTES && is_word_or_number) {
        MatchRule::AsWord
    } else if value.len() < FRAGMENT_BYTES {
        MatchRule::Whole
    } else {
        MatchRule::AlsoInPart
    };
    let in_json = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let in_html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let texts = BTreeSet::from([
        value.clone(),
        in_json(value),
        in_json(&in_json(value)),
        value.replace('\\', "\\\\").replace('\'', "\\'"),
        utf8_percent_encode(value, URL_ESCAPED).to_string(),
        in_html.replace('"', "&quot;").replace('\'', "&#x27;"),
        in_html,
    ]);
    let spelling = |bytes, rule| Spelling { name: secret.name.clone(), bytes, rule };
    let mut all: Vec<_> = texts.into_iter().map(|text| spelling(text.into_bytes(), rule)).collect();
    if matches!(rule, MatchRule::Whole | MatchRule::AlsoInPart) {
        all.push(spelling(value.encode_utf16().flat_map(u16::to_le_bytes).collect(), MatchRule::Whole));
        all.extend((0..3).map(|shift| spelling(in_base64(value, shift), rule)));
    }
    all.retain(|spelling| !spelling.bytes.is_empty());
    all
}

/// The characters that depend on `value` alone, in the base64 of a text that has `shift` bytes before it.
fn in_base64(value: &str, shift: usize) -> Vec<u8> {
    let encoded = STANDARD_NO_PAD.encode([&[0; 2][..shift], value.as_bytes()].concat());
    encoded.as_bytes()[(shift * 8).div_ceil(6)..(shift + value.len()) * 8 / 6].to_vec()
}

/// Whether a word starts at `position`. An escaped line end or a colour code before it counts as a boundary.
pub(crate) fn starts_word(text: &[u8], position: usize) -> bool {
    match &text[..position] {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [code @ .., b'm'] => code.iter().rfind(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'['),
        before => !before.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// Whether `before` ends with the name and a separator, as in `NAME=`, `"NAME": "` and `('NAME', '`.
fn follows_name(before: &[u8], name: &str) -> bool {
    let separator_bytes = before.iter().rev().take(12).take_while(|byte| b" \t\"'\\]=:,".contains(byte)).count();
    separator_bytes > 0 && before[..before.len() - separator_bytes].ends_with(name.as_bytes())
}

/// Whether the range is next to an ellipsis, as where a table or a long output was shortened.
fn touches_ellipsis(text: &[u8], range: &Range<usize>) -> bool {
    ["...", "…", "\n[… "].iter().any(|cut| text[range.end..].starts_with(cut.as_bytes()))
        || ["...", "…", " …]\n"].iter().any(|cut| text[..range.start].ends_with(cut.as_bytes()))
}
