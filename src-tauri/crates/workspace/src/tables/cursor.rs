//! Reads the rows of a scanned table from any place.

use std::{fs::File, io::BufReader};

use assay_protocol::Result;

use super::{
    body::Body,
    bytes::{Bytes, STREAM_BUFFER},
    row::Row,
    scan::Scan,
    spool,
};

const ONE_ROW_BUFFER: usize = 2 << 10;

enum Reader<'a> {
    File(Body<'a>),
    Spool(BufReader<Bytes>, u64),
}

pub struct Cursor<'a> {
    reader: Reader<'a>,
    left: u64,
}

impl<'a> Cursor<'a> {
    pub fn from_row(scan: &'a Scan, file: &File, first: u64) -> Result<Self> {
        let rows = if scan.found.is_whole { scan.found.rows } else { u64::MAX };
        let mark = scan.found.marks.before(first).filter(|_| scan.spool.is_some() || scan.source.is_seekable());
        let (at, reader) = match mark {
            Some((row, position)) => (row, reader(scan, file, position, STREAM_BUFFER)?),
            None => (0, Reader::File(Body::from_start(&scan.source, file)?)),
        };
        let (mut cursor, mut row) = (Self { reader, left: rows - at }, Row::default());
        for _ in at..first {
            if cursor.next(&mut row)?.is_none() {
                break;
            }
        }
        Ok(cursor)
    }

    /// The one row at a position that `next` gave, of a table that was scanned to its end.
    pub fn at(scan: &'a Scan, file: &File, position: u64) -> Result<Self> {
        Ok(Self { reader: reader(scan, file, position, ONE_ROW_BUFFER)?, left: 1 })
    }

    /// The position of the row that it read.
    pub fn next(&mut self, row: &mut Row) -> Result<Option<u64>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        match &mut self.reader {
            Reader::File(body) => Ok(body.next(row)?.then_some(body.position)),
            Reader::Spool(spool, position) => {
                let start = *position;
                *position += spool::read(spool, row)?;
                Ok(Some(start))
            }
        }
    }
}

fn reader<'a>(scan: &'a Scan, file: &File, position: u64, buffer: usize) -> Result<Reader<'a>> {
    Ok(match &scan.spool {
        Some(spool) => Reader::Spool(BufReader::with_capacity(buffer, spool.at(position)), position),
        None => Reader::File(Body::new(&scan.source, scan.source.records_at(file, position, buffer)?)),
    })
}
