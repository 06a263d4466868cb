//! The first lines on the socket: the backend's `Greeting`, the client's `Join`, and the backend's `true`.
//!
//! A program that only looks for a backend hangs up after the greeting, and never counts as a client.

use std::{io, path::PathBuf, time::Duration};

use assay_protocol::limits::REQUEST_BYTES;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use crate::{sys::Stream, variables::Variables};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How long a client waits for each of the backend's lines.
pub const TIMEOUT: Duration = Duration::from_secs(15);

/// The part of the greeting that every version must keep, so that the others can name it.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    pub version: String,
    pub pid: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    #[serde(flatten)]
    pub identity: Identity,
    pub is_shared: bool,
    pub variables: Variables,
    pub held_sessions: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Join {
    pub pid: u32,
    pub purpose: Purpose,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Nothing follows. It keeps the backend running while the client has no connection, and its end tells the client
    /// that the backend has ended.
    KeepAlive,
    /// JSON-RPC follows. `folder` is what the client's relative paths start from.
    Connection { folder: Option<PathBuf>, after: Option<u64> },
}

/// The client's side, after the greeting. It fails if the backend has begun to shut down.
pub async fn join(stream: &mut BufReader<Stream>, purpose: Purpose) -> io::Result<()> {
    write_json(stream, &Join { pid: std::process::id(), purpose }).await?;
    tokio::time::timeout(TIMEOUT, read_json::<bool>(stream)).await?.map(drop)
}

pub async fn write_json(stream: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    stream.write_all(&line).await
}

pub async fn read_json<T: DeserializeOwned>(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    Ok(serde_json::from_slice(&read_line(stream).await?)?)
}

/// A whole line, without its end. It may be one byte over the limit of a request, so that it can be refused as such.
pub async fn read_line(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    stream.take(REQUEST_BYTES as u64 + 2).read_until(b'\n', &mut line).await?;
    match line.pop() {
        Some(b'\n') => Ok(line),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
