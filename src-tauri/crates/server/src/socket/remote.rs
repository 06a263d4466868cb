//! The client's side of the socket: a backend in another process, and connections to it.

use std::{collections::HashMap, io, mem, sync::Arc};

use assay_protocol::limits::REQUEST_BYTES;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, ReadHalf, WriteHalf},
    sync::mpsc,
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{
    handshake::{self, Purpose},
    registry::Registry,
};
use crate::{backend::backend_ended, connection::Connection, host::REPLY_GRACE, rpc, sys::Stream};

const READ_BUFFER_BYTES: usize = 64 << 10;

pub struct RemoteBackend {
    pub id: String,
    registry: Registry,
    left: CancellationToken,
    ended: CancellationToken,
}

impl RemoteBackend {
    /// `keep_alive` is a stream that has joined for that purpose.
    pub(super) fn new(registry: Registry, id: String, mut keep_alive: BufReader<Stream>) -> Arc<Self> {
        let backend = Self { id, registry, left: CancellationToken::new(), ended: CancellationToken::new() };
        let left = backend.left.clone();
        let ended = backend.ended.clone();
        tokio::spawn(async move {
            if left.run_until_cancelled(handshake::read_line(&mut keep_alive)).await.is_some() {
                ended.cancel();
            }
        });
        Arc::new(backend)
    }

    pub fn leave(&self) {
        self.left.cancel();
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    pub async fn connect(&self, after: Option<u64>) -> io::Result<Connection> {
        let mut stream = BufReader::with_capacity(READ_BUFFER_BYTES, self.registry.connect(&self.id).await?);
        timeout(handshake::TIMEOUT, handshake::read_line(&mut stream)).await??;
        // JSON cannot carry a path that is not Unicode. The backend then refuses this client's relative paths.
        let folder = std::env::current_dir().ok().filter(|folder| folder.to_str().is_some());
        handshake::join(&mut stream, Purpose::Connection { folder, after }).await?;

        let (reader, writer) = tokio::io::split(stream);
        let (lines, unsent) = mpsc::unbounded_channel();
        let state = Arc::new(State::default());
        tokio::spawn(write_requests(unsent, writer, state.clone()));
        let requests = RemoteRequests { lines, state: state.clone() };
        let messages = RemoteMessages { reader: Some(BufReader::new(reader)), line: Vec::new(), state };
        Ok(Connection::over_socket(requests, messages))
    }
}

impl Drop for RemoteBackend {
    fn drop(&mut self) {
        self.leave();
    }
}

/// What the two halves of a connection share.
#[derive(Default)]
struct State {
    /// How many calls with each id wait for their reply.
    open_calls: Mutex<HashMap<Value, usize>>,
    /// The client has ended its requests, and they have all been written.
    requests_ended: CancellationToken,
    /// The wait for the last replies is over.
    grace_ended: CancellationToken,
}

impl State {
    fn close_call(&self, id: &Value) {
        let mut open_calls = self.open_calls.lock();
        match open_calls.get_mut(id) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(open_calls.remove(id)),
        }
    }

    async fn client_finished(&self) {
        self.requests_ended.cancelled().await;
        let has_open_calls = !self.open_calls.lock().is_empty();
        if has_open_calls {
            self.grace_ended.cancelled().await;
        }
    }
}

pub struct RemoteRequests {
    lines: mpsc::UnboundedSender<Vec<u8>>,
    state: Arc<State>,
}

impl RemoteRequests {
    pub fn send(&self, text: &[u8]) {
        // One byte over the limit is enough for the backend to refuse it.
        let text = &text[..text.len().min(REQUEST_BYTES + 1)];
        let id = rpc::id_of(text);
        if !id.is_null() {
            *self.state.open_calls.lock().entry(id).or_default() += 1;
        }
        // JSON treats a carriage return as it does a line feed, inside and outside of strings.
        let on_one_line = text.iter().map(|&byte| if byte == b'\n' { b'\r' } else { byte });
        let _ = self.lines.send(on_one_line.chain([b'\n']).collect());
    }
}

async fn write_requests(
    mut lines: mpsc::UnboundedReceiver<Vec<u8>>,
    mut writer: WriteHalf<BufReader<Stream>>,
    state: Arc<State>,
) {
    while let Some(line) = lines.recv().await {
        if writer.write_all(&line).await.is_err() {
            // The reading half finds the same, and fails the open calls.
            return;
        }
    }
    state.requests_ended.cancel();
    drop(writer);
    tokio::time::sleep(REPLY_GRACE).await;
    state.grace_ended.cancel();
}

pub struct RemoteMessages {
    /// `None` once the backend has hung up.
    reader: Option<BufReader<ReadHalf<BufReader<Stream>>>>,
    /// What has been read of the next message. It is kept here so that `next` is safe to cancel.
    line: Vec<u8>,
    state: Arc<State>,
}

impl RemoteMessages {
    pub async fn next(&mut self) -> Option<Arc<str>> {
        if let Some(reader) = &mut self.reader {
            tokio::select! {
                biased;
                () = self.state.client_finished() => return None,
                _ = reader.read_until(b'\n', &mut self.line) => {}
            }
            let mut line = mem::take(&mut self.line);
            if line.pop() == Some(b'\n') {
                let message = Arc::<str>::from(String::from_utf8_lossy(&line));
                if rpc::event_in(&message).is_none() {
                    self.state.close_call(&rpc::id_of(&line));
                }
                return Some(message);
            }
            self.reader = None;
        }
        let id = self.state.open_calls.lock().keys().next().cloned()?;
        self.state.close_call(&id);
        Some(rpc::refusal(&id, &backend_ended()).into())
    }
}
