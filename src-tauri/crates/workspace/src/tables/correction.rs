//! Parses the user's corrections to how a table is read.

use assay_protocol::{Error, Reading, Result};
use encoding_rs::Encoding;

use super::delimited::Separator;

pub const WHITESPACE: &str = "whitespace";

/// Refuses a correction that no file could be read with.
pub fn check(correction: &Reading) -> Result<()> {
    let checked = separator(correction).and(encoding(correction)).and(match correction.decimal.as_deref() {
        None | Some("." | ",") => Ok(()),
        Some(other) => Err(Error::invalid(format!("{other:?} is not a decimal mark. Use \".\" or \",\""))),
    });
    checked.map_err(|error| Error::invalid(format!("Could not read the table that way: {error}.")))
}

pub fn separator(correction: &Reading) -> Result<Option<Separator>> {
    let Some(text) = correction.separator.as_deref() else { return Ok(None) };
    match (text, text.parse::<char>()) {
        (WHITESPACE, _) => Ok(Some(Separator::Spaces)),
        ("\\t" | "tab", _) => Ok(Some(Separator::Char('\t'))),
        (_, Ok(mark)) if !matches!(mark, '"' | '\r' | '\n') => Ok(Some(Separator::Char(mark))),
        _ => Err(Error::invalid(format!("{text:?} is not a separator. Give one character, or \"{WHITESPACE}\""))),
    }
}

pub fn encoding(correction: &Reading) -> Result<Option<&'static Encoding>> {
    let Some(label) = correction.encoding.as_deref() else { return Ok(None) };
    let known = Encoding::for_label_no_replacement(label.as_bytes());
    let unknown = || Error::invalid(format!("{label:?} is not an encoding. Try UTF-8, windows-1252 or Shift_JIS"));
    known.map(Some).ok_or_else(unknown)
}
