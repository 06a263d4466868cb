//! Scans a table once to count its rows, infer its columns' types and index its rows' positions.

use std::fs::File;

use assay_protocol::{Column, ColumnType, Error, ErrorKind, Reading, Result};
use encoding_rs::UTF_8;

use super::{
    body::{Body, Skipped},
    bytes::SharedReader,
    delimited::Separator,
    row::Row,
    row_index::RowIndex,
    source::{Format, Source},
    spool::Spool,
    tally::{Decimal, Tally},
    value::Shape,
};
use crate::encoding;

const MAX_FOOTER_ROWS: usize = 10;
const TOTALS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "mean", "average"];

/// How many rows have too few or too many cells, and the line of the first.
#[derive(Debug, Clone, Copy, Default)]
pub struct RaggedRows {
    pub count: u64,
    pub first_line: u64,
}

impl RaggedRows {
    fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }
}

#[derive(Default)]
pub struct ScanResults {
    pub rows: u64,
    pub tallies: Vec<Tally>,
    pub row_index: RowIndex,
    pub short: RaggedRows,
    pub long: RaggedRows,
    pub skipped: Skipped,
    /// Remarks below the table, after a blank row, each with its line and position.
    pub footer: Vec<(Row, u64, u64)>,
    /// The line of a row that calls itself a total, if no other follows it.
    pub total: Option<u64>,
    pub undecoded: Vec<u8>,
    /// The error that ended the scan before the end of the file.
    pub fault: Option<Error>,
    /// False if the scan was stopped early and more rows may follow.
    pub is_whole: bool,
    names: Vec<String>,
}

pub struct Scan {
    pub source: Source,
    pub found: ScanResults,
    pub columns: Vec<Column>,
    pub decimal: Decimal,
    pub spool: Option<SharedReader>,
}

impl Scan {
    /// Scans while `should_continue` returns true. It is given the numbers of rows and bytes so far.
    pub fn run(file: &File, correction: &Reading, should_continue: &dyn Fn(u64, u64) -> bool) -> Result<Self> {
        let mut scan = Self::pass(file, Source::detect(file, correction)?, should_continue)?;
        // The first letter that is not ASCII may come long after the lines that the guess was made from.
        let is_guessed_utf8 = scan.source.text().is_some_and(|text| text.encoding == UTF_8 && !text.has_bom);
        if is_guessed_utf8 && correction.encoding.is_none() && scan.is_legacy(file)? {
            let encoding = Some(encoding::guess_legacy(&scan.found.undecoded).name().to_owned());
            scan =
                Self::pass(file, Source::detect(file, &Reading { encoding, ..correction.clone() })?, should_continue)?;
        }
        // Tab-separated files are often written with no quoting, so that a quote is just a character.
        if let Format::Delimited(text, mut dialect) = scan.source.format
            && dialect.separator == Separator::Char('\t')
            && scan.found.fault.as_ref().is_some_and(|fault| fault.kind == ErrorKind::Invalid)
        {
            dialect.has_quotes = false;
            scan =
                Self::pass(file, Source { format: Format::Delimited(text, dialect), ..scan.source }, should_continue)?;
        }
        Ok(scan)
    }

    /// Whether lines failed as UTF-8, while the first rows give no sign that it is UTF-8.
    fn is_legacy(&self, file: &File) -> Result<bool> {
        if self.found.undecoded.is_empty() || encoding::is_mostly_utf8(&self.found.undecoded, true) {
            return Ok(false);
        }
        let mut records = self.source.records(file)?;
        let mut row = Row::default();
        while records.position() < 1 << 20 && records.next(&mut row).unwrap_or(false) {
            if !row.text.is_ascii() {
                return Ok(row.text.contains(char::REPLACEMENT_CHARACTER));
            }
        }
        Ok(true)
    }

    fn pass(file: &File, mut source: Source, should_continue: &dyn Fn(u64, u64) -> bool) -> Result<Self> {
        let mut found = ScanResults::default();
        let mut spool = (!source.is_seekable()).then(Spool::new);
        let mut body = Body::from_start(&source, file)?;
        match found.read(&mut body, &source, &mut spool, should_continue) {
            Ok(is_whole) => found.is_whole = is_whole,
            Err(fault) => {
                found.fault = Some(fault);
                found.is_whole = true;
            }
        }
        found.undecoded = body.records.undecoded().to_vec();
        found.names = source.layout.header.clone().unwrap_or_else(|| body.records.names().to_vec());
        found.skipped = std::mem::take(&mut body.skipped);
        drop(body);
        if let Format::Sheet(sheet) = &mut source.format {
            sheet.rows = Default::default();
        }
        let has_semicolons = matches!(source.format, Format::Delimited(_, d) if d.separator == Separator::Char(';'));
        let decimal = Decimal::of(&found.tallies, source.correction.decimal.as_deref(), has_semicolons);
        let columns = found.columns(&source, decimal);
        let spool = if found.is_whole { spool.map(Spool::finish).transpose()? } else { None };
        Ok(Self { source, found, columns, decimal, spool })
    }
}

impl ScanResults {
    /// Reads the rows, and returns whether it reached the end.
    fn read(
        &mut self,
        body: &mut Body,
        source: &Source,
        spool: &mut Option<Spool>,
        should_continue: &dyn Fn(u64, u64) -> bool,
    ) -> Result<bool> {
        let mut row = Row::default();
        while body.next(&mut row)? {
            let may_end = (body.is_after_gap || !self.footer.is_empty()) && self.footer.len() < MAX_FOOTER_ROWS;
            if may_end && self.is_remark(&row, source) {
                self.footer.push((row.clone(), body.records.line(), body.position));
                continue;
            }
            for (held, line, position) in std::mem::take(&mut self.footer) {
                self.add(&held, line, position, source, spool)?;
            }
            self.add(&row, body.records.line(), body.position, source, spool)?;
            if !should_continue(self.rows, body.records.position()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the row is a remark: several words in its first cell alone. A single name, such as `m4`, is a row whose
    /// values are missing.
    fn is_remark(&self, row: &Row, source: &Source) -> bool {
        let is_prose = Shape::of(row.get(0)) == Shape::Text && row.get(0).trim().contains([' ', ':']);
        self.rows > 0 && source.layout.width > 1 && row.span() == 1 && is_prose
    }

    fn add(&mut self, row: &Row, line: u64, position: u64, source: &Source, spool: &mut Option<Spool>) -> Result<()> {
        self.row_index.add(self.rows, spool.as_ref().map_or(position, |spool| spool.position));
        if let Some(spool) = spool {
            spool.write(row)?;
        }
        self.rows += 1;
        let first = row.filled().next().unwrap_or_default().trim_end_matches(':');
        let is_total = TOTALS.iter().any(|word| first.eq_ignore_ascii_case(word));
        self.total = is_total.then_some(line);
        if self.tallies.len() < row.len() {
            self.tallies.resize_with(row.len(), Tally::default);
        }
        for (tally, cell) in self.tallies.iter_mut().zip(row.cells()) {
            tally.add(cell, line);
        }
        if let Format::Delimited(..) = source.format {
            let named = source.layout.header.as_ref().and_then(|names| names.iter().rposition(|n| !n.is_empty()));
            if row.len() < named.map_or(source.layout.width, |last| last + 1) {
                self.short.add(line);
            } else if row.len() > source.layout.width && row.span() > source.layout.width {
                self.long.add(line);
            }
        }
        Ok(())
    }

    fn columns(&mut self, source: &Source, decimal: Decimal) -> Vec<Column> {
        let mut names = std::mem::take(&mut self.names);
        let width = names.len().max(self.tallies.len());
        names.resize(width, String::new());
        self.tallies.resize_with(width, Tally::default);
        let is_used = |column: &usize| !names[*column].trim().is_empty() || self.tallies[*column].has_content;
        names.truncate((0..width).rfind(is_used).map_or(0, |last| last + 1));
        let has_names = source.layout.header.is_some() || !source.is_free_form();
        let column = |(index, name): (usize, String)| Column {
            name: if has_names { name } else { format!("column_{}", index + 1) },
            kind: match &source.format {
                Format::Parquet { is_text } if is_text.get(index) == Some(&true) => ColumnType::Text,
                _ => self.tallies[index].kind(decimal),
            },
        };
        names.into_iter().enumerate().map(column).collect()
    }
}
