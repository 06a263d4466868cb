//! Gives each page in a browser its own connection to the backend, which outlives the page's WebSocket.

use std::{collections::HashMap, sync::Arc, time::Duration};

use assay_protocol::{Error, Result, limits::MIB};
use axum::{
    extract::{
        Path, Query, State,
        ws::{Message, WebSocket, WebSocketUpgrade, close_code},
    },
    http::StatusCode,
};
use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::{
    sync::mpsc,
    time::{Instant, timeout},
};
use uuid::Uuid;

use super::{
    Shared,
    frames::{Incoming, Outgoing, Received},
    reply::{Reply, json_reply},
};
use crate::{Connection, Messages, Requests};

const PROTOCOL: &str = "assay";
/// The page gives up a socket that is silent for four times as long.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long a tab waits for its page to come back. After that, the page reloads.
const RESUME_WITHIN: Duration = Duration::from_secs(60 * 60);
const FRAME_BYTES: usize = MIB;

/// By id, where to send each tab's next socket.
#[derive(Default)]
pub struct Tabs(Mutex<HashMap<String, mpsc::UnboundedSender<NewSocket>>>);

struct NewSocket {
    socket: WebSocket,
    /// How many pieces the page has received.
    received: u64,
}

enum SocketEnd {
    /// The page may come back.
    Lost,
    /// The page was closed, or the tab cannot go on. The text is for the log.
    Final(&'static str),
}

impl Tabs {
    pub fn contains(&self, id: &str) -> bool {
        self.0.lock().contains_key(id)
    }

    fn get(&self, id: &str) -> Result<mpsc::UnboundedSender<NewSocket>> {
        self.0.lock().get(id).cloned().ok_or_else(|| Error::not_found("This tab has ended. Reload the page."))
    }
}

pub async fn create(State(shared): State<Arc<Shared>>) -> Reply {
    let backend = shared.backend.lock().clone();
    let connection = backend.connect(None).await?;
    let id = Uuid::new_v4().to_string();
    let (sender, sockets) = mpsc::unbounded_channel();
    shared.tabs.0.lock().insert(id.clone(), sender);
    let reply = json_reply(&json!({ "tab": id }));
    tokio::spawn(async move {
        tracing::info!(tab = id, "a browser tab opened");
        let cause = shared.stop.run_until_cancelled(run(connection, sockets)).await.unwrap_or("the server stopped");
        tracing::info!(tab = id, cause, "a browser tab ended");
        shared.tabs.0.lock().remove(&id);
        shared.transfers.remove_those_of(&id);
    });
    Ok(reply)
}

/// Tells a page whose socket failed whether it can resume.
pub async fn check(State(shared): State<Arc<Shared>>, Path(id): Path<String>) -> Reply<StatusCode> {
    shared.tabs.get(&id)?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub struct Resume {
    received: u64,
}

pub async fn connect(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<String>,
    Query(Resume { received }): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Reply {
    let tab = shared.tabs.get(&id)?;
    let upgrade = upgrade.protocols([PROTOCOL]).max_message_size(FRAME_BYTES).max_frame_size(FRAME_BYTES);
    // If the tab has ended meanwhile, the socket is dropped, which closes it.
    Ok(upgrade.on_upgrade(move |socket| async move { drop(tab.send(NewSocket { socket, received })) }))
}

/// The whole life of a tab. Returns why it ended.
async fn run(connection: Connection, mut sockets: mpsc::UnboundedReceiver<NewSocket>) -> &'static str {
    let Connection { requests, mut messages } = connection;
    let incoming = Mutex::new(Incoming::default());
    let outgoing = Mutex::new(Outgoing::default());
    let mut next = timeout(RESUME_WITHIN, sockets.recv()).await.ok().flatten();
    while let Some(NewSocket { socket, received }) = next {
        if !outgoing.lock().can_resume_at(received) {
            return "the page asked for pieces that are not kept";
        }
        let (sink, stream) = socket.split();
        // Reading never waits for writing, so Interrupt gets through to a backend that floods a slow page.
        let end = tokio::select! {
            end = read(stream, &requests, &incoming, &outgoing) => end,
            end = write(sink, &mut messages, received, &incoming, &outgoing) => end,
            // The page can notice a dead socket before the server does.
            newer = sockets.recv() => {
                next = newer;
                continue;
            }
        };
        if let SocketEnd::Final(cause) = end {
            return cause;
        }
        next = timeout(RESUME_WITHIN, sockets.recv()).await.ok().flatten();
    }
    "the page did not come back"
}

async fn read(
    mut stream: SplitStream<WebSocket>,
    requests: &Requests,
    incoming: &Mutex<Incoming>,
    outgoing: &Mutex<Outgoing>,
) -> SocketEnd {
    while let Some(Ok(message)) = stream.next().await {
        let received = match message {
            Message::Text(frame) => incoming.lock().receive(&frame),
            Message::Close(Some(close)) if close.code == close_code::AWAY => {
                return SocketEnd::Final("the page was closed");
            }
            _ => continue,
        };
        match received {
            Received::Count(count) => outgoing.lock().confirm(count),
            Received::Piece => {}
            Received::Message(text) => requests.send(text),
            Received::Malformed => return SocketEnd::Final("the page sent a malformed frame"),
        }
    }
    SocketEnd::Lost
}

/// Starts with a count, which tells the page where to go on from. It is safe to cancel: a message is kept before it is sent.
async fn write(
    mut sink: SplitSink<WebSocket, Message>,
    messages: &mut Messages,
    mut next_piece: u64,
    incoming: &Mutex<Incoming>,
    outgoing: &Mutex<Outgoing>,
) -> SocketEnd {
    let mut count_due = Instant::now();
    loop {
        let piece = outgoing.lock().get(next_piece);
        let frame = if Instant::now() >= count_due {
            count_due = Instant::now() + HEARTBEAT;
            incoming.lock().count.to_string().into()
        } else if let Some(piece) = piece {
            next_piece += 1;
            piece
        } else {
            match tokio::time::timeout_at(count_due, messages.next()).await {
                Ok(Some(message)) => outgoing.lock().push(&message),
                Ok(None) => return SocketEnd::Final("the backend ended the connection"),
                Err(_) => {}
            }
            continue;
        };
        if sink.send(Message::Text(frame)).await.is_err() {
            return SocketEnd::Lost;
        }
    }
}
