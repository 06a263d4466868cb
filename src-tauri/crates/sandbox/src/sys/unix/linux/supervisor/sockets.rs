//! Connects and listens on behalf of the sandbox.
//!
//! Landlock's own network rules know only ports, so they could tell neither the proxy from another host, nor a cell's
//! server from the user's.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs, io,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    path::Path,
};

use parking_lot::Mutex;
use rustix::{
    fs::{Mode, OFlags},
    net::{self, AddressFamily, SocketAddrUnix},
};

use serde::{Deserialize, Serialize};

use super::{
    super::NAME_SERVICES,
    location::path_of_descriptor,
    notifications::{Call, Listener, Reply, checked},
};
use crate::AccessPlan;

#[derive(Serialize, Deserialize)]
pub enum Network {
    /// The sandbox has a network of its own, so only sockets that are files need a check.
    Own,
    /// It shares the computer's, and may reach only these: the proxy, and what is granted.
    Shared(Vec<(String, u16)>),
}

pub struct Sockets {
    plan: AccessPlan,
    network: Network,
    /// The inodes of the TCP sockets on which the sandbox has listened.
    servers: Mutex<HashSet<u64>>,
    abstract_names: Mutex<HashSet<Vec<u8>>>,
}

impl Sockets {
    pub fn new(plan: AccessPlan, network: Network) -> Self {
        Self { plan, network, servers: Mutex::default(), abstract_names: Mutex::default() }
    }

    pub(super) fn perform(&self, listener: &Listener, call: &Call) -> io::Result<Reply> {
        let [descriptor, second, third, ..] = call.arguments;
        let socket = call.descriptor(descriptor as i32)?;
        if call.number == libc::SYS_listen {
            listener.check_still_waiting(call)?;
            self.listen(&socket, second as i32)?;
        } else {
            let address = call.bytes(second, (third as u32 as usize).min(size_of::<libc::sockaddr_storage>()))?;
            listener.check_still_waiting(call)?;
            self.connect(call, &socket, &address)?;
        }
        Ok(Reply::Done)
    }

    /// `bytes` are those of a `sockaddr`.
    fn connect(&self, call: &Call, socket: &OwnedFd, bytes: &[u8]) -> io::Result<()> {
        let process_tree = field(bytes, 0).map(u16::from_ne_bytes).map(i32::from)?;
        match (process_tree, &bytes[2..], &self.network) {
            (libc::AF_UNIX, path @ [1..=255, ..], _) => {
                let path = OsStr::from_bytes(path.split(|&byte| byte == 0).next().unwrap_or_default());
                self.connect_to_file(socket, &call.in_proc("cwd").join(path))
            }
            (_, _, Network::Own) => {
                let length = bytes.len() as libc::socklen_t;
                // SAFETY: the length is that of the bytes, which Linux only copies.
                checked(unsafe { libc::connect(socket.as_raw_fd(), bytes.as_ptr().cast(), length) }).map(drop)
            }
            (libc::AF_INET, _, Network::Shared(open)) => {
                self.connect_to_host(socket, open, field::<4>(bytes, 4)?.into(), field(bytes, 2)?)
            }
            (libc::AF_INET6, _, Network::Shared(open)) => {
                self.connect_to_host(socket, open, field::<16>(bytes, 8)?.into(), field(bytes, 2)?)
            }
            (libc::AF_UNIX, [0, name @ ..], _) if self.abstract_names.lock().contains(name) => {
                Ok(net::connect(socket, &SocketAddrUnix::new_abstract_name(name)?)?)
            }
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }

    /// Whether something listens on this port, and all that does is the sandbox's.
    pub fn is_own_port(&self, port: u16) -> bool {
        const LISTENING: &str = "0A";
        if matches!(self.network, Network::Own) {
            return true;
        }
        let ending = format!(":{port:04X}");
        let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
        let rows = tables.iter().flatten().flat_map(|table| table.lines());
        let inodes = rows.filter_map(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
            [_, local, _, LISTENING, _, _, _, _, _, inode, ..] if local.ends_with(&ending) => inode.parse().ok(),
            _ => None,
        });
        let inodes: HashSet<u64> = inodes.collect();
        !inodes.is_empty() && inodes.is_subset(&self.servers.lock())
    }

    fn listen(&self, socket: &OwnedFd, backlog: i32) -> io::Result<()> {
        let address = net::getsockname(socket)?;
        if address.address_family() == AddressFamily::UNIX {
            net::listen(socket, backlog)?;
            self.abstract_names.lock().extend(SocketAddrUnix::try_from(address)?.abstract_name().map(Vec::from));
            return Ok(());
        }
        let inode = rustix::fs::fstat(socket)?.st_ino;
        if !self.servers.lock().contains(&inode) {
            // A server that listens on every address is then reachable only from this computer. Undoing that needs a
            // privilege.
            let level = libc::SOL_SOCKET;
            let option = libc::SO_BINDTODEVICE;
            let device = c"lo";
            // SAFETY: the length is that of the name.
            if unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, device.as_ptr().cast(), 2) } != 0 {
                return Err(io::Error::last_os_error());
            }
            self.servers.lock().insert(inode);
        }
        Ok(net::listen(socket, backlog)?)
    }

    fn connect_to_host(
        &self,
        socket: &OwnedFd,
        open: &[(String, u16)],
        address: IpAddr,
        port: [u8; 2],
    ) -> io::Result<()> {
        let plain = address.to_canonical();
        let port = u16::from_be_bytes(port);
        let hosts = open.iter().filter(|(_, open)| *open == port);
        let mut open = hosts.flat_map(|(host, _)| (host.as_str(), port).to_socket_addrs().into_iter().flatten());
        let is_local = plain.is_loopback() || plain.is_unspecified();
        if open.any(|open| open.ip() == plain) || (is_local && self.is_own_port(port)) {
            return Ok(net::connect(socket, &SocketAddr::new(address, port))?);
        }
        // These are the errors that a private network would give, so code that waits for its server to come up tries
        // again.
        Err(io::Error::from_raw_os_error(if is_local { libc::ECONNREFUSED } else { libc::ENETUNREACH }))
    }

    fn connect_to_file(&self, socket: &OwnedFd, path: &Path) -> io::Result<()> {
        // The connection goes through a descriptor, so that the file which is checked is the one which is reached.
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let handle = path_of_descriptor(&file);
        let real = fs::read_link(&handle)?;
        if !self.plan.access(&real).is_writable() && !NAME_SERVICES.iter().any(|folder| real.starts_with(folder)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(net::connect(socket, &SocketAddrUnix::new(handle)?)?)
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> io::Result<[u8; N]> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or(io::Error::from_raw_os_error(libc::EINVAL))
}
