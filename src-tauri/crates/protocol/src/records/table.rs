//! Tables. Every value travels as text, so that none is rounded or reformatted on the way.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
    /// The number of rows in the whole table, or of those that match; null while they are still being counted.
    pub row_count: Option<u64>,
    /// What was guessed or skipped.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The names of a workbook's sheets.
    #[serde(default)]
    pub sheets: Vec<String>,
    /// How the file was read, guessed or corrected; null for a variable.
    #[serde(default)]
    pub reading: Option<Reading>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Integer,
    Number,
    Text,
    Date,
    Boolean,
}

/// How to read a file. In a correction, what is left out is guessed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Reading {
    /// One character, or `whitespace` for aligned text.
    pub separator: Option<String>,
    pub encoding: Option<String>,
    /// `.` or `,`.
    pub decimal: Option<String>,
    /// How many lines, or rows of a sheet, come before the header.
    pub skip: Option<u32>,
    pub has_header: Option<bool>,
    pub sheet: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Sort {
    /// The column's index.
    pub column: u32,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Filter {
    pub column: u32,
    pub test: FilterTest,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FilterTest {
    Contains,
    Equals,
    Differs,
    AtLeast,
    AtMost,
    Missing,
    Present,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TableSummary {
    pub columns: Vec<ColumnSummary>,
    /// How many rows were summarised.
    pub rows: u64,
    /// Whether those are all of the table's rows.
    pub is_whole: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ColumnSummary {
    pub missing: u64,
    /// Null if there are too many to count.
    pub distinct: Option<u64>,
    /// The smallest and largest values, as the file writes them.
    pub min: Option<String>,
    pub max: Option<String>,
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    /// Ranges for numbers and dates, and the commonest values for anything else.
    pub histogram: Vec<Bar>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Bar {
    pub label: String,
    pub count: u64,
}
