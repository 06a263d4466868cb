//! Merges the worker's frames, stdout and stderr into one sequence, in the order in which it sent them.

use std::{
    future::poll_fn,
    pin::Pin,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use assay_protocol::Stream;
use assay_sandbox::Reader;
use tokio::{
    io::{AsyncRead, ReadBuf},
    time::Sleep,
};

use super::{
    FRAME_BYTES, Frame,
    splitter::{Piece, Splitter},
};

const READ_BYTES: usize = 128 << 10;
/// The text of a larger frame is freed before the frame is handed on.
const LARGE_FRAME_BYTES: usize = 1 << 20;
/// After this many small reads in quick succession, the pipes get a moment to fill, which spares both sides.
const DRIBBLE_READS: u32 = 32;
const DRIBBLE_BYTES: usize = 16 << 10;
const DRIBBLE_GAP: Duration = Duration::from_millis(5);
const REST: Duration = Duration::from_millis(1);

pub enum Incoming {
    Text(Stream, String),
    /// With its size in bytes.
    Frame(Frame, usize),
    Fault(String),
}

pub struct Inbox {
    streams: [Source; 2],
    /// `None` at its end.
    channel: Option<Reader>,
    lines: Vec<u8>,
    /// Where in `lines` the next frame starts, and how far there is surely no line end.
    taken: usize,
    searched: usize,
    /// A frame that waits for its markers.
    held: Option<(Frame, usize)>,
    buffer: Box<[u8]>,
    dribble: (u32, Instant),
    rest: Option<Pin<Box<Sleep>>>,
}

struct Source {
    name: Stream,
    pipe: Option<Reader>,
    splitter: Splitter,
}

impl Inbox {
    pub fn new(channel: Reader, stdout: Reader, stderr: Reader, marker: &str) -> Self {
        let source = |name, pipe| Source { name, pipe: Some(pipe), splitter: Splitter::new(marker) };
        Self {
            streams: [source(Stream::Stdout, stdout), source(Stream::Stderr, stderr)],
            channel: Some(channel),
            lines: Vec::new(),
            taken: 0,
            searched: 0,
            held: None,
            buffer: vec![0; READ_BYTES].into(),
            dribble: (0, Instant::now()),
            rest: None,
        }
    }

    /// Cancel-safe. `None` when all three pipes have ended.
    pub async fn next(&mut self) -> Option<Incoming> {
        poll_fn(|context| {
            loop {
                if let Some(incoming) = self.take() {
                    return Poll::Ready(Some(incoming));
                }
                if self.channel.is_none() && self.streams.iter().all(|source| source.pipe.is_none()) {
                    return Poll::Ready(None);
                }
                // Each pipe gets its turn, so a flood on one starves no other.
                if !(self.read_channel(context) | self.read_streams(context)) {
                    return Poll::Pending;
                }
            }
        })
        .await
    }

    fn take(&mut self) -> Option<Incoming> {
        if self.held.is_none()
            && let Err(fault) = self.parse_frame()
        {
            (self.channel, self.lines, self.taken, self.searched) = (None, Vec::new(), 0, 0);
            return Some(Incoming::Fault(fault));
        }
        let no_frame_will_come = self.channel.is_none() && self.held.is_none();
        for source in &mut self.streams {
            let pieces = &mut source.splitter.pieces;
            while let Some(piece) = pieces.pop_front_if(|piece| no_frame_will_come || *piece != Piece::Marker) {
                if let Piece::Text(text) = piece {
                    return Some(Incoming::Text(source.name, text));
                }
            }
        }
        let is_marked = self.streams.iter().all(|source| !source.splitter.pieces.is_empty() || source.pipe.is_none());
        let (frame, bytes) = self.held.take_if(|(frame, _)| is_marked || !frame.is_ordered())?;
        if frame.is_ordered() {
            self.streams.iter_mut().for_each(|source| drop(source.splitter.pieces.pop_front()));
        }
        Some(Incoming::Frame(frame, bytes))
    }

    fn parse_frame(&mut self) -> Result<(), String> {
        let end = memchr::memchr(b'\n', &self.lines[self.searched..]).map(|offset| self.searched + offset);
        if end.unwrap_or(self.lines.len()) - self.taken > FRAME_BYTES {
            return Err("it sent a message of over 256 MiB".into());
        }
        if let Some(end) = end {
            self.held = Some((Frame::parse(&self.lines[self.taken..end])?, end - self.taken));
            (self.taken, self.searched) = (end + 1, end + 1);
            (self.rest, self.dribble.0) = (None, 0);
            if self.taken > LARGE_FRAME_BYTES {
                self.lines = self.lines.split_off(self.taken);
                (self.taken, self.searched) = (0, 0);
            }
        } else {
            if self.taken > 0 {
                self.lines.drain(..std::mem::take(&mut self.taken));
                self.lines.shrink_to(2 * READ_BYTES);
            }
            self.searched = self.lines.len();
        }
        Ok(())
    }

    /// Whether anything happened. A pipe that is ahead of the others is left alone, which bounds our memory.
    fn read_channel(&mut self, context: &mut Context<'_>) -> bool {
        if self.held.is_some() {
            return false;
        }
        let Some(bytes) = read(&mut self.channel, &mut self.buffer, context) else { return false };
        if self.lines.capacity() - self.lines.len() < bytes.len() {
            // Doubling would reserve twice the largest frame.
            self.lines.reserve_exact(bytes.len() + self.lines.len() / 4);
        }
        self.lines.extend(bytes);
        true
    }

    fn read_streams(&mut self, context: &mut Context<'_>) -> bool {
        if self.rest.as_mut().is_some_and(|rest| rest.as_mut().poll(context).is_pending()) {
            return false;
        }
        self.rest = None;
        let mut total = None;
        for source in self.streams.iter_mut().filter(|source| source.splitter.pieces.is_empty()) {
            let Some(bytes) = read(&mut source.pipe, &mut self.buffer, context) else { continue };
            *total.get_or_insert(0) += bytes.len();
            if bytes.is_empty() { source.splitter.finish() } else { source.splitter.feed(bytes) }
        }
        let Some(total) = total else { return false };
        let (reads, last) = self.dribble;
        let dribbles = total < DRIBBLE_BYTES && last.elapsed() < DRIBBLE_GAP;
        self.dribble = (if dribbles { reads.saturating_add(1) } else { 0 }, Instant::now());
        if self.dribble.0 > DRIBBLE_READS {
            self.rest = Some(Box::pin(tokio::time::sleep(REST)));
            self.streams.iter_mut().filter_map(|source| source.pipe.as_mut()).for_each(|pipe| pipe.pause_wakeups());
        }
        true
    }
}

/// What is there to read now. At the pipe's end that is no bytes, once.
fn read<'a>(pipe: &mut Option<Reader>, buffer: &'a mut [u8], context: &mut Context<'_>) -> Option<&'a [u8]> {
    let mut filling = ReadBuf::new(buffer);
    if Pin::new(pipe.as_mut()?).poll_read(context, &mut filling).is_pending() {
        return None;
    }
    let count = filling.filled().len();
    if count == 0 {
        *pipe = None;
    }
    Some(&buffer[..count])
}
