//! Keeps the rows of a file that cannot be read from the middle, such as gzip, in a nameless temporary file.

use std::io::{self, BufReader, BufWriter, Read, Write};

use assay_protocol::{Error, Result};
use tempfile::SpooledTempFile;

use super::{
    bytes::{STREAM_BUFFER, SharedReader, unreadable},
    row::Row,
};

const IN_MEMORY_BYTES: usize = 1 << 20;
const MAX_BYTES: u64 = 4 << 30;

pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    pub position: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self { file: BufWriter::with_capacity(STREAM_BUFFER, SpooledTempFile::new(IN_MEMORY_BYTES)), position: 0 }
    }

    pub fn write(&mut self, row: &Row) -> Result<()> {
        if self.position > MAX_BYTES {
            return Err(Error::limit(format!("it unpacks to more than {} GiB. Open it in a cell", MAX_BYTES >> 30)));
        }
        for number in [row.len() as u32].iter().chain(&row.ends) {
            self.file.write_all(&number.to_le_bytes()).map_err(unwritable)?;
        }
        self.file.write_all(row.text.as_bytes()).map_err(unwritable)?;
        self.position += (4 + 4 * row.len() + row.text.len()) as u64;
        Ok(())
    }

    pub fn finish(self) -> Result<SharedReader> {
        self.file.into_inner().map(SharedReader::new).map_err(|error| unwritable(error.into_error()))
    }
}

/// Reads the next row, and returns how many bytes it took.
pub fn read(spool: &mut BufReader<SharedReader>, row: &mut Row) -> Result<u64> {
    let mut number = || {
        let mut bytes = [0; 4];
        spool.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes)).map_err(unreadable)
    };
    row.clear();
    for _ in 0..number()? {
        row.ends.push(number()?);
    }
    let length = row.ends.last().copied().unwrap_or(0).into();
    spool.take(length).read_to_string(&mut row.text).map_err(unreadable)?;
    Ok(4 + 4 * row.len() as u64 + length)
}

fn unwritable(error: io::Error) -> Error {
    Error::unavailable(format!("it could not be unpacked into the temporary folder ({error}). Free some space"))
}
