//! Turns a stream's bytes into text and markers, wherever the reads happen to end.

use std::collections::VecDeque;

use memchr::memmem::Finder;

use super::MARKER_VARIABLE;

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Marker,
}

pub struct Splitter {
    marker: Finder<'static>,
    /// A marker that follows this prefix is plain text: a cell is printing `/proc/self/environ`.
    environ_prefix: Vec<u8>,
    /// The last bytes that were passed on, followed by those that are held back because they may begin a marker or a
    /// character.
    buffer: Vec<u8>,
    passed: usize,
    pub pieces: VecDeque<Piece>,
}

impl Splitter {
    pub fn new(marker: &str) -> Self {
        Self {
            marker: Finder::new(marker).into_owned(),
            environ_prefix: format!("{MARKER_VARIABLE}=").into_bytes(),
            buffer: Vec::new(),
            passed: 0,
            pieces: VecDeque::new(),
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        let length = self.marker.needle().len();
        while let Some(offset) = self.marker.find(&self.buffer[self.passed..]) {
            let start = self.passed + offset;
            if self.buffer[..start].ends_with(&self.environ_prefix) {
                self.pass(start + length);
            } else {
                self.pass(start);
                self.pieces.push_back(Piece::Marker);
                self.passed += length;
            }
        }
        let rest = &self.buffer[self.passed..];
        let marker_start = (1..length).rev().find(|&count| rest.ends_with(&self.marker.needle()[..count]));
        self.pass(self.buffer.len() - marker_start.unwrap_or_else(|| unfinished_character(rest)));
        let forgotten = self.passed.saturating_sub(self.environ_prefix.len());
        self.buffer.drain(..forgotten);
        self.passed -= forgotten;
    }

    /// At the stream's end, what was held back is text.
    pub fn finish(&mut self) {
        self.pass(self.buffer.len());
    }

    fn pass(&mut self, end: usize) {
        let bytes = &self.buffer[self.passed..end];
        if !bytes.is_empty() {
            // The strict check is much the faster.
            let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), String::from);
            self.pieces.push_back(Piece::Text(text));
        }
        self.passed = end;
    }
}

/// How many bytes at the end are the start of a character.
fn unfinished_character(bytes: &[u8]) -> usize {
    let is_start =
        |end: &[u8]| str::from_utf8(end).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|count| is_start(&bytes[bytes.len() - count..])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    const MARKER: &str = "\x1eabc123";

    fn split(bytes: &[u8], sizes: &[usize]) -> Vec<String> {
        let mut splitter = Splitter::new(MARKER);
        let mut rest = bytes;
        let mut sizes = sizes.iter().cycle();
        while !rest.is_empty() {
            let (read, later) = rest.split_at(rest.len().min(*sizes.next().unwrap()));
            splitter.feed(read);
            rest = later;
        }
        splitter.finish();
        let mut parts = vec![String::new()];
        for piece in splitter.pieces {
            match piece {
                Piece::Text(text) => parts.last_mut().unwrap().push_str(&text),
                Piece::Marker => parts.push(String::new()),
            }
        }
        parts
    }

    fn printed() -> impl Strategy<Value = Vec<u8>> {
        let fragments: Vec<&[u8]> =
            vec![b"x\n", b"\x1e", b"\x1eabc12", b"\xff", b"\xe4\xb8", b"\xf0\x9f", b"\x80", b"\0", "é中😀".as_bytes()];
        vec(select(fragments), 0..8).prop_map(|fragments| fragments.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn where_reads_end_changes_nothing(parts in vec(printed(), 1..5), sizes in vec(1..20usize, 1..6)) {
            let expected: Vec<_> = parts.iter().map(|part| String::from_utf8_lossy(part).into_owned()).collect();
            prop_assert_eq!(split(&parts.join(MARKER.as_bytes()), &sizes), expected);
        }
    }

    #[test]
    fn a_printed_environment_is_text() {
        let environment = format!("A=1\0{MARKER_VARIABLE}={MARKER}\0");
        for size in [1, 7, 100] {
            assert_eq!(split(format!("{environment}{MARKER}x").as_bytes(), &[size]), [&environment, "x"]);
        }
    }
}
