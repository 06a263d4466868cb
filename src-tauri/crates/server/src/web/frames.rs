//! The protocol on a tab's WebSocket, which lets a new socket go on exactly where a lost one stopped.
//!
//! Every frame is text. A JSON-RPC message is cut into pieces: `.` precedes its last piece, and `+` each earlier one. A
//! frame of digits is a count of the pieces that its sender has received. Each side keeps its pieces until they are
//! counted, and sends the rest again on the next socket. So no call runs twice, and no reply or event is lost.

use std::collections::VecDeque;

use assay_protocol::limits::{MIB, REQUEST_BYTES};
use axum::extract::ws::Utf8Bytes;

/// Proxies limit the size of a frame, and a page takes a long silence for a lost connection.
const PIECE_BYTES: usize = 64 << 10;
/// Past this, the oldest pieces are dropped. A page that then asks for them has to reload.
const UNCONFIRMED_BYTES: usize = 32 * MIB;

/// The pieces for the page, numbered from 0.
#[derive(Default)]
pub struct Outgoing {
    kept: VecDeque<Utf8Bytes>,
    kept_bytes: usize,
    /// The number of the first piece that is kept.
    first: u64,
}

impl Outgoing {
    /// Call it only when every earlier piece has been sent.
    pub fn push(&mut self, mut message: &str) {
        while self.kept_bytes > UNCONFIRMED_BYTES {
            self.confirm(self.first + 1);
        }
        while !message.is_empty() {
            let (piece, rest) = message.split_at(message.floor_char_boundary(PIECE_BYTES));
            let frame = format!("{}{piece}", if rest.is_empty() { '.' } else { '+' });
            self.kept_bytes += frame.len();
            self.kept.push_back(frame.into());
            message = rest;
        }
    }

    pub fn get(&self, number: u64) -> Option<Utf8Bytes> {
        self.kept.get(usize::try_from(number.checked_sub(self.first)?).ok()?).cloned()
    }

    /// The page has this many pieces.
    pub fn confirm(&mut self, count: u64) {
        while self.first < count
            && let Some(frame) = self.kept.pop_front()
        {
            self.kept_bytes -= frame.len();
            self.first += 1;
        }
    }

    pub fn can_resume_at(&self, count: u64) -> bool {
        (self.first..=self.first + self.kept.len() as u64).contains(&count)
    }
}

/// The pieces from the page.
#[derive(Default)]
pub struct Incoming {
    pub count: u64,
    partial: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Received {
    Count(u64),
    Piece,
    Message(Vec<u8>),
    Malformed,
}

impl Incoming {
    pub fn receive(&mut self, frame: &str) -> Received {
        let Some(piece) = frame.strip_prefix(['+', '.']) else {
            return frame.parse().map_or(Received::Malformed, Received::Count);
        };
        self.count += 1;
        // One byte over the limit is enough for the backend to refuse the request.
        let room = REQUEST_BYTES + 1 - self.partial.len();
        self.partial.extend_from_slice(&piece.as_bytes()[..piece.len().min(room)]);
        if frame.starts_with('.') { Received::Message(std::mem::take(&mut self.partial)) } else { Received::Piece }
    }
}
