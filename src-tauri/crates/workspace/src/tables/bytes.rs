//! Reads one open file from several places at once, unpacking and decoding it on the way.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    sync::Arc,
};

use assay_protocol::Error;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use parking_lot::Mutex;

pub const STREAM_BUFFER: usize = 64 << 10;

pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// A reader of a shared file. Each clone has its own position, unlike a clone of a `File`.
#[derive(Clone)]
pub struct SharedReader {
    file: Arc<Mutex<dyn Seekable>>,
    position: u64,
}

impl SharedReader {
    pub fn new(file: impl Seekable + 'static) -> Self {
        Self { file: Arc::new(Mutex::new(file)), position: 0 }
    }

    pub fn at(&self, position: u64) -> Self {
        Self { file: self.file.clone(), position }
    }

    pub fn unpacked(&self, is_gzip: bool) -> Box<dyn Read> {
        if is_gzip { Box::new(MultiGzDecoder::new(self.clone())) } else { Box::new(self.clone()) }
    }
}

impl Read for SharedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// Converts UTF-16 and the like to UTF-8. Other encodings pass unchanged, since their line ends can be found byte by
/// byte.
pub fn with_plain_line_ends(source: Box<dyn Read>, encoding: &'static Encoding, buffer: usize) -> Box<dyn BufRead> {
    if encoding.is_ascii_compatible() {
        return Box::new(BufReader::with_capacity(buffer, source));
    }
    let decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source);
    Box::new(BufReader::with_capacity(buffer, decoded))
}

pub fn head(source: impl Read, bytes: usize) -> Result<Vec<u8>, Error> {
    let mut head = Vec::with_capacity(bytes);
    source.take(bytes as u64).read_to_end(&mut head).map_err(unreadable)?;
    Ok(head)
}

pub fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => damaged("it", error),
        _ => Error::unavailable(error.to_string()),
    }
}

pub fn damaged(what: &str, detail: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{what} is damaged or incomplete ({:.200}). Download or save it again", detail.to_string()))
}
