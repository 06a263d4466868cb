//! Undoing turns and forking sessions, as far as that needs no kernel.

mod cut;
mod fork;
pub mod notes;
mod tree;

use assay_store::transfer::{Field, Row};
pub use fork::{Fork, fork};

fn text<'a>(row: &'a Row, column: &str) -> Option<&'a str> {
    row.get(column)?.text()
}

fn number(row: &Row, column: &str) -> Option<i64> {
    if let Field::Integer(number) = row.get(column)? { Some(*number) } else { None }
}
