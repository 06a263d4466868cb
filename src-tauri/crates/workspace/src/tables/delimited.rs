//! Splits lines into cells. The `csv` crate is not used: it cannot split aligned text or report an unclosed quote.

use assay_protocol::{Error, Result};

use super::{
    lines::Lines,
    row::{MAX_ROW_BYTES, Records, Row},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Char(char),
    /// Any run of spaces and tabs.
    Spaces,
    /// Two spaces or more, so that a cell may hold single ones.
    Gaps,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub separator: Separator,
    pub has_quotes: bool,
    /// A quote inside quotes is `\"`, as R's `write.table` has it.
    pub has_escapes: bool,
    /// A space follows each separator.
    pub is_padded: bool,
}

impl Dialect {
    pub fn of(separator: Separator) -> Self {
        Self { separator, has_quotes: separator != Separator::Gaps, has_escapes: false, is_padded: false }
    }

    pub fn is_aligned(self) -> bool {
        !matches!(self.separator, Separator::Char(_))
    }

    /// The text up to the next separator, and the length of that separator if there is one.
    fn cell(self, rest: &str) -> (&str, Option<usize>) {
        let (end, length) = match self.separator {
            Separator::Char(mark) if mark.is_ascii() => (memchr::memchr(mark as u8, rest.as_bytes()), 1),
            Separator::Char(mark) => (rest.find(mark), mark.len_utf8()),
            Separator::Spaces => (memchr::memchr2(b' ', b'\t', rest.as_bytes()), 1),
            Separator::Gaps => (rest.find("  "), 2),
        };
        end.map_or((rest, None), |end| (&rest[..end], Some(length)))
    }
}

pub struct Delimited {
    lines: Lines,
    dialect: Dialect,
    first_line: u64,
}

impl Delimited {
    pub fn new(lines: Lines, dialect: Dialect) -> Self {
        Self { lines, dialect, first_line: 0 }
    }

    /// Where the line's cells end.
    fn end(&self) -> usize {
        let line = &self.lines.text;
        if self.dialect.is_aligned() { line.trim_ascii_end() } else { line.trim_end_matches(['\r', '\n']) }.len()
    }

    /// Reads from after an opening quote, over as many lines as it takes, and returns the place after the closing one.
    fn quoted(&mut self, mut at: usize, row: &mut Row) -> Result<usize> {
        let opened = self.lines.number;
        let escape = if self.dialect.has_escapes { b'\\' } else { b'"' };
        loop {
            let rest = &self.lines.text[at..];
            let Some(found) = memchr::memchr2(b'"', escape, rest.as_bytes()) else {
                row.text.push_str(rest);
                if row.text.len() > MAX_ROW_BYTES || !self.lines.advance()? {
                    return Err(Error::invalid(format!(
                        "the quote (\") that opens on line {opened} is never closed, so the file may be cut short. \
                         Close or remove the quote"
                    )));
                }
                at = 0;
                continue;
            };
            row.text.push_str(&rest[..found]);
            at += found + 1;
            match rest.as_bytes()[found..] {
                [_, b'"', ..] => {
                    row.text.push('"');
                    at += 1;
                }
                [b'\\', ..] => row.text.push('\\'),
                _ => return Ok(at),
            }
        }
    }
}

impl Records for Delimited {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        if !self.lines.advance()? {
            return Ok(false);
        }
        self.first_line = self.lines.number;
        let dialect = self.dialect;
        let mut at = 0;
        let mut end = self.end();
        let skips_spaces = dialect.is_aligned() || dialect.is_padded;
        loop {
            let line = self.lines.text.as_bytes();
            while at < end && (dialect.is_aligned() && line[at] == b'\t' || skips_spaces && line[at] == b' ') {
                at += 1;
            }
            let opened = self.lines.number;
            if dialect.has_quotes && line.get(at) == Some(&b'"') {
                at = self.quoted(at + 1, row)?;
                end = self.end();
            }
            let (cell, separator) = dialect.cell(&self.lines.text[at..end]);
            if self.lines.number > opened && !cell.trim().is_empty() {
                // The closing quote is on a later line and in the middle of a cell, so both quotes are strays.
                return Err(Error::invalid(format!(
                    "the quote (\") that opens on line {opened} is never closed. Close or remove the quote"
                )));
            }
            row.push(cell);
            row.check_size(self.first_line)?;
            let Some(length) = separator else { return Ok(true) };
            at += cell.len() + length;
        }
    }

    fn line(&self) -> u64 {
        self.first_line
    }

    fn position(&self) -> u64 {
        self.lines.position
    }

    fn undecoded(&self) -> &[u8] {
        &self.lines.undecoded
    }
}
