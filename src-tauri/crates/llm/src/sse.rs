//! Parses server-sent events, or lines of JSON, from bytes that may be split anywhere.

use std::mem::take;

use crate::error::Failure;
use crate::limits::EVENT_BYTES;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Event {
    pub name: String,
    pub data: String,
}

#[derive(Default)]
pub(crate) struct Parser {
    /// Whether each line is an event of its own, as in newline-delimited JSON.
    by_line: bool,
    line: Vec<u8>,
    after_cr: bool,
    event: Event,
}

impl Parser {
    pub fn new(by_line: bool) -> Self {
        Self { by_line, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Event>, Failure> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            if take(&mut self.after_cr) && piece == b"\n" {
                continue;
            }
            if self.line.len() + self.event.data.len() + piece.len() > EVENT_BYTES {
                return Err(Failure::too_large("One event in the model's reply", EVENT_BYTES));
            }
            match piece {
                [text @ .., end @ (b'\r' | b'\n')] => {
                    self.after_cr = *end == b'\r';
                    self.line.extend_from_slice(text);
                    events.extend(self.end_line());
                }
                text => self.line.extend_from_slice(text),
            }
        }
        Ok(events)
    }

    /// Returns the last event, if the stream ended without a blank line. It may be incomplete.
    pub fn finish(&mut self) -> Option<Event> {
        self.end_line().or_else(|| self.end_line())
    }

    fn end_line(&mut self) -> Option<Event> {
        let bytes = take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}');
        if line.is_empty() {
            return Some(take(&mut self.event)).filter(|event| !event.data.is_empty());
        }
        if self.by_line {
            return Some(Event { name: String::new(), data: line.to_owned() });
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => self.event.name = value.to_owned(),
            "data" if self.event.data.is_empty() => self.event.data = value.to_owned(),
            "data" => self.event.data.extend(["\n", value]),
            // These are not standard. Some local servers and gateways use them to report a failure during a stream.
            "error" => self.event = Event { name: "error".to_owned(), data: value.to_owned() },
            "{\"error\"" => self.event = Event { name: "error".to_owned(), data: line.to_owned() },
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_wherever_the_bytes_are_split() {
        let expected = [("", "µ 😀"), ("note", "a\n b"), ("", "last")];
        for newline in ["\n", "\r\n", "\r"] {
            let stream = "\u{feff}data: µ 😀\n\n: comment\n\nevent:note\nid: 1\ndata:a\ndata:  b\n\n\ndata: last";
            let bytes = stream.replace('\n', newline).into_bytes();
            for first in 0..bytes.len() {
                for second in first..bytes.len() {
                    let mut parser = Parser::default();
                    let pieces = [&bytes[..first], &bytes[first..second], &bytes[second..]];
                    let mut events: Vec<_> = pieces.iter().flat_map(|piece| parser.push(piece).unwrap()).collect();
                    events.extend(parser.finish());
                    let events: Vec<_> = events.iter().map(|event| (&*event.name, &*event.data)).collect();
                    assert_eq!(events, expected, "{newline:?} split at {first} and {second}");
                }
            }
        }
    }

    #[test]
    fn any_bytes_give_the_same_events_in_pieces_as_whole() {
        let pieces: [&[u8]; 10] =
            [b"data:", b"event: ", b"error:", b":", b" ", b"\n", b"\r", b"\xff", "数".as_bytes(), b"\xef\xbb\xbf"];
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let bytes: Vec<u8> = (0..60).flat_map(|_| pieces[rng.usize(..pieces.len())]).copied().collect();
            let events = |size| {
                let mut parser = Parser::new(seed % 4 == 0);
                let mut events: Vec<_> = bytes.chunks(size).flat_map(|piece| parser.push(piece).unwrap()).collect();
                events.extend(parser.finish());
                events
            };
            assert_eq!(events(rng.usize(1..8)), events(bytes.len()), "seed {seed}");
        }
    }
}
