//! A row of text cells, and the interface of whatever yields rows.

use assay_protocol::{Error, Result};

pub const MAX_COLUMNS: usize = 100_000;
pub const MAX_ROW_BYTES: usize = 8 << 20;

/// One buffer for all cells, so that reading millions of rows allocates nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    /// Text after the last end belongs to the cell that is being read.
    pub text: String,
    pub ends: Vec<u32>,
}

impl Row {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn end_cell(&mut self) {
        self.ends.push(self.text.len() as u32);
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.end_cell();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The cell's text, which is empty past the row's end.
    pub fn get(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let start = if column == 0 { 0 } else { self.ends[column - 1] };
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.trim().is_empty())
    }

    /// The number of cells up to the last that holds something.
    pub fn span(&self) -> usize {
        (0..self.len()).rfind(|column| !self.get(*column).trim().is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    /// Whether the row looks like a comment. `#N/A`, `#DIV/0!` and the like are a spreadsheet's values, and do not
    /// count.
    pub fn starts_with_hash(&self) -> bool {
        let first = self.get(0).trim_start();
        first.starts_with('#') && first != "#N/A" && (!first.ends_with('!') || first.contains(' '))
    }

    /// Whether the row is a Markdown code fence, as around a table that was copied from a chat or a README.
    pub fn is_fence(&self) -> bool {
        self.len() == 1 && self.text.starts_with("```")
    }

    pub fn check_size(&self, line: u64) -> Result<()> {
        if self.len() > MAX_COLUMNS {
            return Err(Error::limit(format!("line {line} has more than {MAX_COLUMNS} columns. Open it in a cell")));
        }
        if self.text.len() > MAX_ROW_BYTES { Err(too_long(line)) } else { Ok(()) }
    }
}

pub fn too_long(line: u64) -> Error {
    Error::limit(format!("line {line} is longer than {} MiB. Open it in a cell", MAX_ROW_BYTES >> 20))
}

/// Every record of a file in order, with its titles, header and blank lines.
pub trait Records {
    /// Reads the next record into `row`. Returns false at the end.
    fn next(&mut self, row: &mut Row) -> Result<bool>;

    /// Where the last record began, from 1.
    fn line(&self) -> u64;

    /// How many bytes have been read. In plain text, that is where the next record starts.
    fn position(&self) -> u64;

    /// The columns so far, where the format names them itself.
    fn names(&self) -> &[String] {
        &[]
    }

    /// A sample of the lines that were not valid in the encoding.
    fn undecoded(&self) -> &[u8] {
        &[]
    }
}
