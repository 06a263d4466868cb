//! The app's end of a pipe that a worker writes to.

use std::{
    io, mem,
    os::fd::OwnedFd,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, ReadBuf},
    net::unix::pipe,
};

use crate::sys::Readable;

/// A pipe that can be taken off the runtime's poller. While it is registered, each write to it wakes a thread, even if
/// no task is waiting.
#[derive(Default)]
pub enum Receiver {
    Watched(pipe::Receiver),
    Unwatched(OwnedFd),
    #[default]
    Closed,
}

impl Receiver {
    pub fn new(end: io::PipeReader) -> io::Result<Self> {
        pipe::Receiver::from_owned_fd(end.into()).map(Self::Watched)
    }
}

impl Readable for Receiver {
    fn pause_wakeups(&mut self) {
        *self = match mem::take(self) {
            Self::Watched(pipe) => pipe.into_nonblocking_fd().map_or(Self::Closed, Self::Unwatched),
            other => other,
        };
    }
}

impl AsyncRead for Receiver {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let mut pipe = match mem::take(this) {
            Self::Watched(pipe) => pipe,
            Self::Unwatched(end) => pipe::Receiver::from_owned_fd_unchecked(end)?,
            Self::Closed => return Poll::Ready(Ok(())),
        };
        let read = Pin::new(&mut pipe).poll_read(context, buffer);
        *this = Self::Watched(pipe);
        read
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn what_comes_while_wakeups_are_paused_is_read_and_so_is_the_end() {
        let (end, mut writer) = io::pipe().unwrap();
        let mut receiver = Receiver::new(end).unwrap();
        writer.write_all(b"ab").unwrap();
        assert_eq!(receiver.read_u8().await.unwrap(), b'a');
        receiver.pause_wakeups();
        receiver.pause_wakeups();
        writer.write_all(b"c").unwrap();
        drop(writer);
        let mut rest = String::new();
        receiver.read_to_string(&mut rest).await.unwrap();
        assert_eq!(rest, "bc");
    }
}
