//! Splits text into decoded lines, whichever way they end.

use std::io::BufRead;

use assay_protocol::Result;
use encoding_rs::{Encoding, UTF_8};

use super::{
    bytes::unreadable,
    row::{MAX_ROW_BYTES, too_long},
};

const UNDECODED_BYTES: usize = 16 << 10;

pub struct Lines {
    source: Box<dyn BufRead>,
    encoding: &'static Encoding,
    raw: Vec<u8>,
    /// The last line, with its ending.
    pub text: String,
    pub number: u64,
    pub position: u64,
    /// A sample of the lines that were not valid in the encoding.
    pub undecoded: Vec<u8>,
}

impl Lines {
    /// `source` comes from `with_plain_line_ends`, and starts at `position` in the file.
    pub fn new(source: Box<dyn BufRead>, encoding: &'static Encoding, position: u64) -> Self {
        let encoding = if encoding.is_ascii_compatible() { encoding } else { UTF_8 };
        Self { source, encoding, raw: Vec::new(), text: String::new(), number: 0, position, undecoded: Vec::new() }
    }

    /// Reads the next line into `text`. Returns false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.read_raw()?;
        self.text.clear();
        if self.raw.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        self.position += self.raw.len() as u64;
        // Files that were joined have a byte-order mark on later lines too, and DOS ends a file with Ctrl-Z.
        let raw = self.raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.raw);
        let raw = raw.strip_suffix(b"\x1a").unwrap_or(raw);
        let (text, has_errors) = self.encoding.decode_without_bom_handling(raw);
        if has_errors {
            let room = UNDECODED_BYTES - self.undecoded.len();
            self.undecoded.extend(raw.iter().take(room));
        }
        self.text.push_str(&text);
        Ok(true)
    }

    fn read_raw(&mut self) -> Result<()> {
        self.raw.clear();
        loop {
            let buffer = self.source.fill_buf().map_err(unreadable)?;
            let (count, is_done) = match (self.raw.last(), memchr::memchr2(b'\n', b'\r', buffer)) {
                (Some(b'\r'), _) => (usize::from(buffer.first() == Some(&b'\n')), true),
                (_, Some(end)) => (end + 1, buffer[end] == b'\n'),
                (_, None) => (buffer.len(), buffer.is_empty()),
            };
            self.raw.extend_from_slice(&buffer[..count]);
            self.source.consume(count);
            if self.raw.len() > MAX_ROW_BYTES {
                return Err(too_long(self.number + 1));
            }
            if is_done {
                return Ok(());
            }
        }
    }
}
