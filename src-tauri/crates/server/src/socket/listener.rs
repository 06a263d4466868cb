//! The backend's side of the socket: accepts other processes, and serves each as a client.

use std::{io, sync::Arc, time::Duration};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};

use super::{
    handshake::{self, Greeting, Identity, Join, Purpose},
    registry::Registration,
};
use crate::{
    connection::{Connection, Messages},
    host::Host,
    variables::Variables,
};

/// Accepting fails for as long as the process has no descriptor to spare.
const RETRY_AFTER: Duration = Duration::from_millis(200);
const WRITE_BUFFER_BYTES: usize = 64 << 10;

/// Accepts clients until the backend begins to shut down.
pub fn accept_clients(host: &Arc<Host>, mut registration: Registration) {
    let tasks = &host.socket_tasks;
    let host = host.clone();
    tasks.spawn(async move {
        while let Some(accepted) = host.closing.run_until_cancelled(registration.accept()).await {
            match accepted {
                Ok(stream) => drop(host.socket_tasks.spawn(serve(host.clone(), stream))),
                Err(error) => {
                    tracing::warn!(%error, "could not accept a client");
                    tokio::time::sleep(RETRY_AFTER).await;
                }
            }
        }
    });
}

async fn serve(host: Arc<Host>, stream: impl AsyncRead + AsyncWrite) {
    let (reader, mut writer) = tokio::io::split(stream);
    let mut reader = BufReader::new(reader);
    let greeting = Greeting {
        identity: Identity { version: handshake::VERSION.to_owned(), pid: host.pid },
        is_shared: host.is_shared,
        variables: Variables::of_this_process(),
        held_sessions: host.app.held_sessions(),
    };
    let greet = async {
        handshake::write_json(&mut writer, &greeting).await?;
        handshake::read_json::<Join>(&mut reader).await
    };
    let Some(Ok(Join { pid, purpose })) = host.closing.run_until_cancelled(greet).await else { return };
    let Some(_membership) = host.join(pid) else { return };

    let Purpose::Connection { folder, after } = purpose else {
        tracing::info!(pid, "a client attached");
        if handshake::write_json(&mut writer, &true).await.is_ok() {
            tokio::select! {
                _ = handshake::read_line(&mut reader) => tracing::info!(pid, "a client left"),
                () = host.disconnecting.cancelled() => {}
            }
        }
        return;
    };
    // The connection exists before the client hears that it has joined, so it misses no event from then on.
    let Connection { requests, messages } = Connection::in_process(&host, pid, folder, after);
    let read_requests = async {
        while let Ok(line) = handshake::read_line(&mut reader).await {
            requests.send(line);
        }
    };
    let write = async {
        if write_messages(messages, writer).await.is_err() {
            // The client has hung up, but the requests that it sent before that must still be read.
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        () = read_requests => {}
        () = write => {}
    }
}

async fn write_messages(mut messages: Messages, mut writer: impl AsyncWrite + Unpin) -> io::Result<()> {
    handshake::write_json(&mut writer, &true).await?;
    let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, writer);
    while let Some(first) = messages.next().await {
        let mut next = Some(first);
        while let Some(message) = next {
            writer.write_all(message.as_bytes()).await?;
            writer.write_all(b"\n").await?;
            next = messages.next_if_ready();
        }
        writer.flush().await?;
    }
    Ok(())
}
