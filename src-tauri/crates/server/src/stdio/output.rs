//! Stdout of a backend in this process. It loses nothing, and never makes the backend wait for the reader.
//!
//! Where stdout can be written without waiting, the thread that has a reply writes it, together with the events before
//! it. A short call then costs one write and no change of thread. Everything else is written by one thread that may wait.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use assay_protocol::limits::MIB;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{broadcast::Sink, sys};

/// How long an event waits for a reply that it can share a write with.
const EVENT_DELAY: Duration = Duration::from_millis(4);
/// With more than this waiting in memory, it is moved to a temporary file.
const MEMORY_BYTES: usize = 8 * MIB;

pub struct Output {
    state: Mutex<State>,
    wake_writer: Condvar,
    backlog_folder: PathBuf,
}

#[derive(Default)]
struct State {
    /// The newest bytes that have not been written.
    pending: Vec<u8>,
    /// The bytes before those, while the reader is far behind.
    backlog: Option<Backlog>,
    /// After a failure, such as a full disk, the bytes stay in memory.
    has_backlog_failed: bool,
    nonblocking_stdout: Option<File>,
    writer: WriterState,
    is_closed: bool,
}

#[derive(Default, PartialEq, Eq)]
enum WriterState {
    #[default]
    Idle,
    /// It will write what is pending after `EVENT_DELAY`.
    Delaying,
    Writing,
}

impl Output {
    pub fn new(backlog_folder: PathBuf) -> Self {
        let state = State { nonblocking_stdout: sys::nonblocking_stdout(), ..State::default() };
        Self { state: Mutex::new(state), wake_writer: Condvar::new(), backlog_folder }
    }

    /// The work of the thread that may wait. If stdout fails, the output closes.
    pub fn write_until_closed(&self) -> io::Result<()> {
        let written = self.write_all(&mut io::stdout().lock());
        *self.state.lock() = State { is_closed: true, ..State::default() };
        written
    }

    fn write_all(&self, stdout: &mut impl Write) -> io::Result<()> {
        let mut state = self.state.lock();
        loop {
            let bytes = state.take_oldest()?;
            if !bytes.is_empty() {
                state.writer = WriterState::Writing;
                MutexGuard::unlocked(&mut state, || stdout.write_all(&bytes).and_then(|()| stdout.flush()))?;
            } else if state.is_closed {
                return Ok(());
            } else {
                state.writer = WriterState::Idle;
                self.wake_writer.wait(&mut state);
                if state.nonblocking_stdout.is_some() && state.writer == WriterState::Idle && !state.is_closed {
                    state.writer = WriterState::Delaying;
                    self.wake_writer.wait_for(&mut state, EVENT_DELAY);
                }
            }
        }
    }

    fn append(&self, state: &mut State, message: &str) {
        if state.pending.len() > MEMORY_BYTES
            && !state.has_backlog_failed
            && let Err(error) = state.move_to_backlog(&self.backlog_folder)
        {
            tracing::warn!(%error, "could not put unread output on the disk, so it stays in memory");
            state.has_backlog_failed = true;
        }
        state.pending.reserve(message.len() + 1);
        state.pending.extend_from_slice(message.as_bytes());
        state.pending.push(b'\n');
    }
}

impl Sink for Output {
    fn event(&self, _seq: u64, message: &Arc<str>) {
        let mut state = self.state.lock();
        if state.is_closed {
            return;
        }
        self.append(&mut state, message);
        if state.writer == WriterState::Idle {
            self.wake_writer.notify_one();
        }
    }

    fn reply(&self, message: String) {
        let mut state = self.state.lock();
        if state.is_closed {
            return;
        }
        self.append(&mut state, &message);
        if state.writer == WriterState::Writing {
            return;
        }
        state.write_without_waiting();
        if !state.pending.is_empty() {
            state.writer = WriterState::Writing;
            self.wake_writer.notify_one();
        }
    }

    fn close(&self) {
        self.state.lock().is_closed = true;
        self.wake_writer.notify_one();
    }

    fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }
}

impl State {
    /// Writes as much as the pipe has room for. A failure is left for the writing thread to find.
    fn write_without_waiting(&mut self) {
        if self.backlog.is_none()
            && self.pending.len() <= MIB
            && let Some(stdout) = &mut self.nonblocking_stdout
            && let Ok(count) = stdout.write(&self.pending)
        {
            self.pending.drain(..count);
        }
    }

    fn take_oldest(&mut self) -> io::Result<Vec<u8>> {
        if let Some(backlog) = &mut self.backlog {
            let bytes = backlog.take()?;
            if !bytes.is_empty() {
                return Ok(bytes);
            }
            self.backlog = None;
        }
        Ok(mem::take(&mut self.pending))
    }

    fn move_to_backlog(&mut self, folder: &Path) -> io::Result<()> {
        let backlog = match &mut self.backlog {
            Some(backlog) => backlog,
            none => none.insert(Backlog { file: tempfile::tempfile_in(folder)?, start: 0, end: 0 }),
        };
        backlog.append(&self.pending)?;
        self.pending = Vec::new();
        Ok(())
    }
}

/// A queue of bytes in a file that has no name. Those from `start` to `end` have not been taken.
struct Backlog {
    file: File,
    start: u64,
    end: u64,
}

impl Backlog {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(bytes)?;
        self.end += bytes.len() as u64;
        Ok(())
    }

    fn take(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (self.end - self.start).min(MIB as u64) as usize];
        self.file.seek(SeekFrom::Start(self.start))?;
        self.file.read_exact(&mut bytes)?;
        self.start += bytes.len() as u64;
        Ok(bytes)
    }
}
