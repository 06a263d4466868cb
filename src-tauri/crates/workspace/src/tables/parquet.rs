//! Reads the rows of a Parquet file as text.

use std::{
    fs::File,
    panic::{AssertUnwindSafe, catch_unwind},
};

use assay_protocol::{Error, Result};
use chrono::DateTime;
use parquet::{
    basic::LogicalType,
    file::reader::{FileReader, SerializedFileReader},
    record::{Field, reader::RowIter},
};

use super::{
    bytes::damaged,
    row::{Records, Row},
};

pub struct Parquet {
    rows: RowIter<'static>,
    names: Vec<String>,
    /// For each column, whether it is a timestamp. The library gives those in nanoseconds as plain integers.
    in_nanoseconds: Vec<bool>,
    /// For each column, whether the file declares it as text, whatever the values look like.
    pub is_text: Vec<bool>,
    line: u64,
    bytes: u64,
}

impl Parquet {
    pub fn open(file: File) -> Result<Self> {
        let reader = catch_panic(|| SerializedFileReader::new(file))?;
        let fields = reader.metadata().file_metadata().schema().get_fields().to_vec();
        let logical = || fields.iter().map(|field| field.get_basic_info().logical_type_ref());
        Ok(Self {
            names: fields.iter().map(|field| field.name().to_owned()).collect(),
            in_nanoseconds: logical().map(|kind| matches!(kind, Some(LogicalType::Timestamp { .. }))).collect(),
            is_text: logical().map(|kind| matches!(kind, Some(LogicalType::String))).collect(),
            rows: RowIter::from_file_into(Box::new(reader)),
            line: 0,
            bytes: 0,
        })
    }
}

impl Records for Parquet {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        let Some(record) = catch_panic(|| self.rows.next().transpose())? else { return Ok(false) };
        for ((_, field), in_nanoseconds) in record.get_column_iter().zip(&self.in_nanoseconds) {
            let time = match field {
                Field::Long(time) if *in_nanoseconds => Some(DateTime::from_timestamp_nanos(*time)),
                Field::TimestampMicros(time) => DateTime::from_timestamp_micros(*time),
                Field::TimestampMillis(time) => DateTime::from_timestamp_millis(*time),
                _ => None,
            };
            match (time, field) {
                (Some(time), _) => row.push(time.naive_utc().to_string().trim_end_matches(" 00:00:00")),
                (_, Field::Null) => row.end_cell(),
                (_, Field::Str(text)) => row.push(text),
                (_, Field::Double(value)) => row.push(&format!("{value:?}")),
                (_, Field::Float(value)) => row.push(&format!("{value:?}")),
                (_, other) => row.push(&other.to_string()),
            }
        }
        self.line += 1;
        self.bytes += (row.text.len() + row.len()) as u64;
        row.check_size(self.line).map(|()| true)
    }

    fn line(&self) -> u64 {
        self.line
    }

    fn position(&self) -> u64 {
        self.bytes
    }

    fn names(&self) -> &[String] {
        &self.names
    }
}

/// Turns a panic into an error. The library panics on some damaged files, and on types that it cannot show.
fn catch_panic<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    let unsupported =
        || Error::invalid("it is damaged, or uses a part of Parquet that is not shown. Open it in a cell");
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| unsupported())?.map_err(|error| match error.to_string() {
        cause if cause.contains("Disabled feature") => {
            Error::invalid("its compression is not supported. Save it with Snappy, Zstandard, LZ4 or gzip")
        }
        cause => damaged("the Parquet file", cause),
    })
}
