//! Reads the rows of a scanned table from any place.

use std::{fs::File, io::BufReader};

use assay_protocol::Result;

use super::{
    body::Body,
    bytes::{STREAM_BUFFER, SharedReader},
    row::Row,
    scan::Scan,
    spool,
};

const ONE_ROW_BUFFER: usize = 2 << 10;

enum Reader<'a> {
    File(Body<'a>),
    Spool(BufReader<SharedReader>, u64),
}

pub struct Cursor<'a> {
    reader: Reader<'a>,
    left: u64,
}

impl<'a> Cursor<'a> {
    pub fn from_row(scan: &'a Scan, file: &File, first: u64) -> Result<Self> {
        let rows = if scan.found.is_whole { scan.found.rows } else { u64::MAX };
        let can_seek = scan.spool.is_some() || scan.source.is_seekable();
        let indexed = if can_seek { scan.found.row_index.before(first) } else { None };
        let (at, reader) = match indexed {
            Some((row, position)) => (row, reader(scan, file, position, STREAM_BUFFER)?),
            None => (0, Reader::File(Body::from_start(&scan.source, file)?)),
        };
        let mut cursor = Self { reader, left: rows - at };
        let mut row = Row::default();
        for _ in at..first {
            if cursor.next(&mut row)?.is_none() {
                break;
            }
        }
        Ok(cursor)
    }

    /// A cursor for the single row at a position that `next` returned. The table must have been scanned to its end.
    pub fn at(scan: &'a Scan, file: &File, position: u64) -> Result<Self> {
        Ok(Self { reader: reader(scan, file, position, ONE_ROW_BUFFER)?, left: 1 })
    }

    /// Reads a row, and returns its position, or `None` at the end.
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
