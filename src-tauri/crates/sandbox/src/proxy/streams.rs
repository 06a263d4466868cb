//! The wrappers around the sockets that the proxy hands to hyper.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, Interest, ReadBuf},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

const HANG_UP_POLL_INTERVAL: Duration = Duration::from_millis(200);

/// A client's socket. What is written to it is discarded until [`ClientHandle::allow_writes`] is called, because hyper
/// answers a request that it cannot parse with a bare status, and the proxy sends a refusal with the cause instead.
pub struct ClientStream {
    pub handle: Arc<ClientHandle>,
    writer: OwnedWriteHalf,
}

/// The part of a [`ClientStream`] that stays usable while hyper owns the stream.
pub struct ClientHandle {
    reader: OwnedReadHalf,
    allows_writes: AtomicBool,
}

impl ClientStream {
    pub fn new(socket: TcpStream) -> Self {
        let (reader, writer) = socket.into_split();
        Self { handle: Arc::new(ClientHandle { reader, allows_writes: AtomicBool::new(false) }), writer }
    }
}

impl ClientHandle {
    pub fn allow_writes(&self) {
        self.allows_writes.store(true, Ordering::Relaxed);
    }

    pub fn allows_writes(&self) -> bool {
        self.allows_writes.load(Ordering::Relaxed)
    }

    /// Resolves when the client has closed its end. hyper does not notice that while a request's body is unread.
    pub async fn hung_up(&self) {
        // A socket with unread data is always ready, so it has to be polled.
        while self.reader.ready(Interest::READABLE).await.is_ok_and(|ready| !ready.is_read_closed()) {
            tokio::time::sleep(HANG_UP_POLL_INTERVAL).await;
        }
    }
}

impl AsyncRead for ClientStream {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let socket: &TcpStream = self.handle.reader.as_ref();
        loop {
            ready!(socket.poll_read_ready(context))?;
            match socket.try_read_buf(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                result => return Poll::Ready(result.map(drop)),
            }
        }
    }
}

impl AsyncWrite for ClientStream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if !self.handle.allows_writes() {
            return Poll::Ready(Ok(bytes.len()));
        }
        Pin::new(&mut self.writer).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.handle.allows_writes() {
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut self.writer).poll_shutdown(context)
    }
}

/// A server may answer and close before it has read the whole request. hyper would give up at the failed write and lose
/// that answer, so this reports every write as done.
pub struct IgnoreWriteErrors<S>(pub S);

impl<S: AsyncRead + Unpin> AsyncRead for IgnoreWriteErrors<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for IgnoreWriteErrors<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes).map(|written| written.or(Ok(bytes.len())))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context).map(|_| Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context).map(|_| Ok(()))
    }
}
