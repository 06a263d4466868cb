//! Reads and changes the fields of a session's rows.

use assay_store::transfer::{Field, Row, Rows};

pub fn table<'a>(rows: &'a Rows, name: &str) -> &'a [Row] {
    rows.get(name).map_or(&[], Vec::as_slice)
}

pub fn table_mut<'a>(rows: &'a mut Rows, name: &str) -> &'a mut Vec<Row> {
    rows.entry(name.to_owned()).or_default()
}

/// Returns a text field, or an empty string if it is null.
pub fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).and_then(Field::text).unwrap_or_default()
}

pub fn integer(row: &Row, column: &str) -> Option<i64> {
    if let Field::Integer(number) = row.get(column)? { Some(*number) } else { None }
}

pub fn set_text(row: &mut Row, column: &str, value: impl Into<String>) {
    row.insert(column.to_owned(), Field::Text(value.into()));
}
