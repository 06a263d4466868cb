//! `assay table`: prints a table file as the viewer reads it.

use std::path::PathBuf;

use assay_protocol::{Reading, Result};
use assay_workspace::tables::{DEFAULT_ROWS, read_table};
use serde_json::json;

use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// How many rows to pass over
    #[arg(long, default_value_t = 0)]
    offset: u64,
    /// How many rows to print
    #[arg(long, default_value_t = DEFAULT_ROWS)]
    limit: u32,
    /// The sheet of a workbook
    #[arg(long)]
    sheet: Option<String>,
    /// One character, "tab" or "whitespace"
    #[arg(long)]
    separator: Option<String>,
    /// Such as UTF-8, windows-1252 or Shift_JIS
    #[arg(long)]
    encoding: Option<String>,
    /// "." or ","
    #[arg(long)]
    decimal: Option<String>,
    /// The lines before the header
    #[arg(long)]
    skip: Option<u32>,
    /// Whether the first row holds the names
    #[arg(long)]
    header: Option<bool>,
}

pub fn table(options: Options) -> Result<bool> {
    let Options { file, offset, limit, sheet, separator, encoding, decimal, skip, header } = options;
    let correction = Reading { separator, encoding, decimal, skip, has_header: header, sheet };
    terminal::out(&format!("{}\n", json!(read_table(&file, &correction, offset, limit)?)));
    Ok(true)
}
