//! Reads some lines of a text file, in memory that does not grow with the file.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

use assay_protocol::{ErrorKind, Result};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    Workspace,
    confine::{Confined, Place},
    encoding, failure, sys,
};

const HEAD_BYTES: usize = 64 << 10;
/// How far past its cut a line is followed, to learn whether another comes after it.
const LOOK_AHEAD_BYTES: usize = 16 << 20;
const CUT: &str = "… [line cut]\n";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// Whole lines, with their own endings. A single line that is too long is cut, and says so.
    pub text: String,
    /// Where to go on; `None` at the end of the file.
    pub next_line: Option<usize>,
    /// Such as "UTF-8" or "windows-1252".
    pub encoding: &'static str,
}

impl Workspace {
    /// A plain file of the workspace, or one that the user linked into it, open for reading only.
    pub fn open_file(&self, path: &str) -> Result<File> {
        self.open()?.file("read", path)
    }

    /// `first_line` counts from 1. The text is at most `max_bytes` long.
    pub fn read_text(&self, path: &str, first_line: usize, max_lines: usize, max_bytes: usize) -> Result<Excerpt> {
        let failed = failure::of("read", path);
        let refuse = |cause: String| failure::refusal(ErrorKind::Invalid, "read", path, cause);
        if first_line == 0 {
            return Err(refuse("lines are counted from 1".to_owned()));
        }
        let mut lines = self.open()?.lines(path)?;
        for passed in 1..first_line {
            lines.read(0, usize::MAX).map_err(&failed)?;
            if lines.at_end().map_err(&failed)? {
                return Err(refuse(format!("it ends at line {passed}, before line {first_line}")));
            }
        }
        lines.excerpt(first_line, max_lines, max_bytes).map_err(&failed)
    }
}

impl Confined {
    /// A plain file, open for reading.
    pub(crate) fn file(&self, action: &str, path: impl AsRef<Path>) -> Result<File> {
        let failed = failure::of(action, path.as_ref().display());
        let file = match self.resolve(action, &path)? {
            Place::Inside(place) => sys::open_inside(&self.dir, &place).map_err(&failed)?,
            Place::Linked(link) => link.open(action)?,
        };
        file.metadata().and_then(|found| failure::need_file(found.is_file(), found.is_dir())).map_err(&failed)?;
        Ok(file)
    }

    pub(crate) fn lines(&self, path: impl AsRef<Path>) -> Result<Lines> {
        let (mut file, path) = (self.file("read", &path)?, path.as_ref().display());
        let mut head = Vec::new();
        file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(failure::of("read", &path))?;
        let encoding = encoding::of_text(&head, head.len() == HEAD_BYTES, "read", &path.to_string())?;
        Ok(Lines::new(head, file, encoding))
    }
}

/// Lines that end in LF, CRLF or a bare CR.
pub(crate) struct Lines {
    /// In an encoding in which those bytes mean nothing else: UTF-16 arrives here as UTF-8.
    bytes: BufReader<Box<dyn Read>>,
    encoding: &'static Encoding,
    /// Whether all has been ASCII so far, so that the encoding is still open.
    undecided: bool,
}

impl Lines {
    fn new(head: Vec<u8>, rest: impl Read + 'static, encoding: &'static Encoding) -> Self {
        let undecided = encoding == UTF_8 && head.is_ascii();
        let bytes = DecodeReaderBytesBuilder::new()
            .encoding((encoding.output_encoding() != encoding).then_some(encoding))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(rest));
        Self { bytes: BufReader::with_capacity(HEAD_BYTES, Box::new(bytes)), encoding, undecided }
    }

    fn at_end(&mut self) -> io::Result<bool> {
        Ok(self.bytes.fill_buf()?.is_empty())
    }

    /// The first `keep` bytes of the next line. Gives up on finding its end after `follow` bytes.
    fn read(&mut self, keep: usize, follow: usize) -> io::Result<Vec<u8>> {
        let (mut line, mut seen, mut after_cr) = (Vec::new(), 0, false);
        while seen < follow {
            let buffer = self.bytes.fill_buf()?;
            if buffer.is_empty() || (after_cr && buffer[0] != b'\n') {
                break;
            }
            let length = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(buffer.len(), |at| at + 1);
            let last = buffer[length - 1];
            line.extend_from_slice(&buffer[..length.min(keep - line.len())]);
            self.bytes.consume(length);
            (seen, after_cr) = (seen + length, last == b'\r');
            if last == b'\n' {
                break;
            }
        }
        Ok(line)
    }

    fn decode(&mut self, line: &[u8], is_cut: bool) -> String {
        if self.undecided && !line.is_ascii() {
            self.undecided = false;
            if !encoding::is_mostly_utf8(line, is_cut) {
                self.encoding = encoding::legacy(line);
            }
        }
        self.encoding.output_encoding().decode_without_bom_handling(line).0.into_owned()
    }

    /// Many whole lines at once. Only a line of many megabytes is split between two blocks.
    pub(crate) fn block(&mut self) -> io::Result<Option<String>> {
        let mut block = self.bytes.fill_buf()?.to_vec();
        self.bytes.consume(block.len());
        block.extend(self.read(usize::MAX, LOOK_AHEAD_BYTES)?);
        Ok((!block.is_empty()).then(|| self.decode(&block, true)))
    }

    fn excerpt(mut self, first_line: usize, max_lines: usize, max_bytes: usize) -> io::Result<Excerpt> {
        let (mut text, mut taken, mut left_over) = (String::new(), 0, false);
        while taken < max_lines && !self.at_end()? {
            let room = max_bytes - text.len();
            // No encoding spends more than twice the bytes of UTF-8, so what was not kept could not have fitted.
            let keep = room.saturating_add(1).saturating_mul(2);
            let bytes = self.read(keep, keep.saturating_add(LOOK_AHEAD_BYTES))?;
            let line = self.decode(&bytes, bytes.len() == keep);
            if line.len() <= room {
                text += &line;
                taken += 1;
                continue;
            }
            left_over = taken > 0;
            if !left_over {
                text = line[..line.floor_char_boundary(room.saturating_sub(CUT.len()))].to_owned() + CUT;
                text.truncate(text.floor_char_boundary(room));
                taken = 1;
            }
            break;
        }
        let next_line = (left_over || !self.at_end()?).then_some(first_line + taken);
        Ok(Excerpt { text, next_line, encoding: self.encoding.name() })
    }
}
