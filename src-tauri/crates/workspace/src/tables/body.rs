//! Picks the data rows out of a file's records.

use std::fs::File;

use assay_protocol::Result;

use super::{
    row::{Records, Row},
    source::{Format, Source},
};

/// Beyond this many, a list of skipped records would be too long to show.
pub const LISTED_SKIPS: usize = 20;

/// Counts of the records that are not data rows.
#[derive(Debug, Clone, Default)]
pub struct Skipped {
    pub blank: u64,
    pub comments: u64,
    pub headers: u64,
    /// The indexes, from 0, of the first skipped records that another reader would take for rows.
    pub listed: Vec<u64>,
    /// How many such records there are, not counting the row of units.
    pub count: u64,
}

/// Reads a table's data rows.
pub struct Body<'a> {
    pub records: Box<dyn Records>,
    source: &'a Source,
    read: u64,
    /// Where the last row began.
    pub position: u64,
    pub is_after_gap: bool,
    pub skipped: Skipped,
}

impl<'a> Body<'a> {
    pub fn from_start(source: &'a Source, file: &File) -> Result<Self> {
        let mut body = Self::new(source, source.records(file)?);
        let mut row = Row::default();
        body.read = u64::from(source.layout.skip) + u64::from(source.layout.header.is_some());
        for _ in 0..body.read {
            body.records.next(&mut row)?;
        }
        if source.layout.units.is_some() {
            body.records.next(&mut row)?;
            body.skipped.listed.push(body.read);
            body.read += 1;
        }
        Ok(body)
    }

    /// `records` must be past the header.
    pub fn new(source: &'a Source, records: Box<dyn Records>) -> Self {
        Self { records, source, read: 0, position: 0, is_after_gap: false, skipped: Skipped::default() }
    }

    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        self.is_after_gap = false;
        loop {
            self.position = self.records.position();
            if !self.records.next(row)? {
                return Ok(false);
            }
            self.read += 1;
            if !self.source.is_free_form() {
                return Ok(true);
            } else if row.is_blank() {
                self.skipped.blank += 1;
                self.is_after_gap = true;
                // Any reader passes over an empty line, but not over a row of bare separators.
                if row.len() == 1 && matches!(self.source.format, Format::Delimited(..)) {
                    continue;
                }
            } else if self.is_header(row) {
                self.skipped.headers += 1;
            } else if self.is_comment(row) {
                self.skipped.comments += 1;
            } else {
                return Ok(true);
            }
            self.skipped.count += 1;
            if self.skipped.count <= LISTED_SKIPS as u64 {
                self.skipped.listed.push(self.read - 1);
            }
        }
    }

    /// Whether the row repeats the header, as happens when files are concatenated.
    fn is_header(&self, row: &Row) -> bool {
        let header = self.source.layout.header.as_deref().unwrap_or_default();
        header.len() > 1 && row.cells().eq(header.iter().map(String::as_str))
    }

    /// A full row that starts with `#` is data: a colour, or a sample's number.
    fn is_comment(&self, row: &Row) -> bool {
        let Format::Delimited(_, dialect) = &self.source.format else { return false };
        row.is_fence()
            || row.starts_with_hash()
                && (row.len() < self.source.layout.width || dialect.is_aligned() && row.get(0) == "#")
    }
}
