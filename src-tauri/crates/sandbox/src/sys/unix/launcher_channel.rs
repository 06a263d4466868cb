//! The socket on which the launcher passes file descriptors from inside the sandbox to the app.
//!
//! Each message is one byte, with or without a descriptor. The launcher first sends each listener, and then a byte
//! without one. The supervisor's two sockets follow, or a byte without one if there is no supervisor. After that the
//! app sends a port, and the reply has a connection if one of the sandbox's own servers listens there.

use std::{
    io::{self, IoSlice, IoSliceMut, Read},
    mem::MaybeUninit,
    net::{self, SocketAddr, TcpListener},
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::Arc,
    time::Duration,
};

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use tokio::{
    io::{AsyncWriteExt, Interest},
    net::TcpStream,
    sync::{Mutex, watch},
};

use super::file_link::FileSockets;

/// Says whether the server on a port of loopback is the sandbox's own.
pub type OwnPortCheck = Box<dyn Fn(u16) -> bool + Send>;

pub struct LauncherChannel {
    channel: Arc<Mutex<tokio::net::UnixStream>>,
    listeners: Vec<TcpListener>,
    file_sockets: Option<FileSockets>,
}

impl LauncherChannel {
    pub(super) async fn new(channel: UnixStream, interrupts: watch::Receiver<()>) -> io::Result<Self> {
        channel.set_nonblocking(true)?;
        let channel = tokio::net::UnixStream::from_std(channel)?;
        let mut listeners = Vec::new();
        while let Some(listener) = receive(&channel).await {
            listeners.push(listener.into());
        }
        let mut file_sockets = None;
        if let Some(questions) = receive(&channel).await {
            file_sockets = receive(&channel).await.map(|accesses| FileSockets { questions, accesses, interrupts });
        }
        Ok(Self { channel: Arc::new(Mutex::new(channel)), listeners, file_sockets })
    }

    pub fn take_file_sockets(&mut self) -> Option<FileSockets> {
        self.file_sockets.take()
    }

    pub fn take_listeners(&mut self) -> Vec<TcpListener> {
        std::mem::take(&mut self.listeners)
    }

    /// A connection to the server that a cell has started on this port, if there is one.
    pub async fn connect(&self, port: u16) -> Option<TcpStream> {
        let mut channel = self.channel.lock().await;
        channel.write_all(&port.to_ne_bytes()).await.ok()?;
        let stream = net::TcpStream::from(receive(&channel).await?);
        stream.set_nonblocking(true).ok()?;
        TcpStream::from_std(stream).ok()
    }
}

async fn receive(channel: &tokio::net::UnixStream) -> Option<OwnedFd> {
    channel.async_io(Interest::READABLE, || receive_now(channel)).await.ok()?
}

pub(super) fn receive_now(channel: impl AsFd) -> io::Result<Option<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut attached, super::native::RECEIVE_FLAGS)?;
    Ok(attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    }))
}

pub(super) fn send(channel: &UnixStream, descriptor: Option<BorrowedFd<'_>>) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if descriptor.is_some() {
        attached.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
    }
    rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut attached, SendFlags::empty())?;
    Ok(())
}

/// The launcher's first step. A granted port that cannot be bound, such as one below 1024, is left out.
pub(super) fn send_listeners(channel: &UnixStream, addresses: &[SocketAddr]) -> io::Result<()> {
    for listener in addresses.iter().filter_map(|address| TcpListener::bind(address).ok()) {
        send(channel, Some(listener.as_fd()))?;
    }
    send(channel, None)
}

/// The launcher's second step.
pub(super) fn send_file_sockets(channel: &UnixStream, sockets: Option<[UnixStream; 2]>) -> io::Result<()> {
    match sockets {
        Some(sockets) => sockets.iter().try_for_each(|socket| send(channel, Some(socket.as_fd()))),
        None => send(channel, None),
    }
}

/// The launcher's last step, which lasts until the app closes the socket.
pub(super) fn serve_connections(mut channel: &UnixStream, is_own: &OwnPortCheck) -> io::Result<()> {
    loop {
        let mut port = [0; 2];
        channel.read_exact(&mut port)?;
        let port = u16::from_ne_bytes(port);
        let addresses = [SocketAddr::from((net::Ipv4Addr::LOCALHOST, port)), (net::Ipv6Addr::LOCALHOST, port).into()];
        let connect = |address| net::TcpStream::connect_timeout(address, Duration::from_secs(2)).ok();
        let stream = if is_own(port) { addresses.iter().find_map(connect) } else { None };
        send(channel, stream.as_ref().map(AsFd::as_fd))?;
    }
}
