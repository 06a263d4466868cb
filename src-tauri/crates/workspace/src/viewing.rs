//! A file's text for a viewer: unpacked if it is gzipped, and decoded as the editor and the tools decode it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
};

use assay_protocol::{ErrorKind, Result, ViewedText, limits::MIB};
use flate2::bufread::MultiGzDecoder;

use crate::{encoding, failure, line_ends};

const MAX_BYTES: usize = 32 * MIB;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The text of at most `limit` bytes, counted after unpacking, with LF for every line end. `path` is only for messages.
pub fn view_text(file: File, path: &str, limit: Option<u32>) -> Result<ViewedText> {
    let limit = limit.map_or(MAX_BYTES, |limit| limit as usize);
    if limit > MAX_BYTES {
        let cause = format!("one call gives at most {} MiB of text. Read it in a cell", MAX_BYTES / MIB);
        return Err(failure::refusal(ErrorKind::Limit, "read", path, cause));
    }
    let failed = failure::for_io("read", path);
    let mut reader = BufReader::new(file);
    let mut bytes = Vec::new();
    let mut ends_early = false;
    if reader.fill_buf().map_err(&failed)?.starts_with(&GZIP) {
        // For a truncated download, show the part that could be unpacked.
        match MultiGzDecoder::new(reader).take(limit as u64 + 1).read_to_end(&mut bytes) {
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && !bytes.is_empty() => ends_early = true,
            Err(error) => {
                let cause = format!("this gzip file is damaged ({error}). Copy or download it again");
                return Err(failure::refusal(ErrorKind::Invalid, "read", path, cause));
            }
        }
    } else {
        reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(&failed)?;
    }
    let is_cut = ends_early || bytes.len() > limit;
    bytes.truncate(limit);

    let encoding = encoding::detect_or_refuse(&bytes, is_cut, "read", path)?;
    let text = encoding::decode(&bytes, encoding, is_cut);
    // A program that writes CRLF in text mode on Windows produces CR CR LF.
    let text = line_ends::as_line_feeds(&text.replace("\r\r\n", "\n"));
    Ok(ViewedText { text, encoding: encoding.name().into(), is_cut })
}
