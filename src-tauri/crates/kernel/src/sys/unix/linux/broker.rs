//! Connects and listens on behalf of a sandbox that shares the computer's network.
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

use super::{
    NAME_SERVICES,
    calls::{Call, Verb},
};
use crate::sandbox::{Access, Plan};

pub struct Broker {
    plan: Plan,
    /// The proxy, and what is granted.
    open: Vec<(String, u16)>,
    /// The inodes of the TCP sockets on which the sandbox has listened.
    servers: Mutex<HashSet<u64>>,
    abstract_names: Mutex<HashSet<Vec<u8>>>,
}

impl Broker {
    pub fn new(plan: Plan, open: Vec<(String, u16)>) -> Self {
        Self { plan, open, servers: Mutex::default(), abstract_names: Mutex::default() }
    }

    pub fn perform(&self, Call { thread, socket, verb }: Call) -> io::Result<()> {
        let bytes = match verb {
            Verb::Listen(backlog) => return self.listen(&socket, backlog),
            Verb::Connect(bytes) => bytes,
        };
        match (field(&bytes, 0).map(u16::from_ne_bytes).map(i32::from)?, &bytes[2..]) {
            (libc::AF_INET, _) => self.connect(&socket, field::<4>(&bytes, 4)?.into(), field(&bytes, 2)?),
            (libc::AF_INET6, _) => self.connect(&socket, field::<16>(&bytes, 8)?.into(), field(&bytes, 2)?),
            (libc::AF_UNIX, [0, name @ ..]) if self.abstract_names.lock().contains(name) => {
                Ok(net::connect(&socket, &SocketAddrUnix::new_abstract_name(name)?)?)
            }
            (libc::AF_UNIX, path @ [1..=255, ..]) => {
                let path = OsStr::from_bytes(path.split(|&byte| byte == 0).next().unwrap_or_default());
                self.connect_to_file(&socket, &Path::new(&format!("/proc/{thread}/cwd")).join(path))
            }
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }

    /// Whether something listens on this port, and all that does is the sandbox's.
    pub fn is_own_port(&self, port: u16) -> bool {
        const LISTENING: &str = "0A";
        let (ending, tables) = (format!(":{port:04X}"), ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string));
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
            // A server on every address then hears only this computer. Undoing it takes a privilege.
            let (level, option, device) = (libc::SOL_SOCKET, libc::SO_BINDTODEVICE, c"lo");
            // SAFETY: the length is that of the name.
            if unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, device.as_ptr().cast(), 2) } != 0 {
                return Err(io::Error::last_os_error());
            }
            self.servers.lock().insert(inode);
        }
        Ok(net::listen(socket, backlog)?)
    }

    fn connect(&self, socket: &OwnedFd, address: IpAddr, port: [u8; 2]) -> io::Result<()> {
        let (plain, port) = (address.to_canonical(), u16::from_be_bytes(port));
        let hosts = self.open.iter().filter(|(_, open)| *open == port);
        let mut open = hosts.flat_map(|(host, _)| (host.as_str(), port).to_socket_addrs().into_iter().flatten());
        let is_local = plain.is_loopback() || plain.is_unspecified();
        if open.any(|open| open.ip() == plain) || (is_local && self.is_own_port(port)) {
            return Ok(net::connect(socket, &SocketAddr::new(address, port))?);
        }
        // As in a network of its own, so that code which waits for its server to come up tries again.
        Err(io::Error::from_raw_os_error(if is_local { libc::ECONNREFUSED } else { libc::ENETUNREACH }))
    }

    fn connect_to_file(&self, socket: &OwnedFd, path: &Path) -> io::Result<()> {
        // By way of a descriptor, so that the file which is judged is the one which is reached.
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        let real = fs::read_link(&handle)?;
        if self.plan.access(&real) != Access::Write && !NAME_SERVICES.iter().any(|folder| real.starts_with(folder)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(net::connect(socket, &SocketAddrUnix::new(handle)?)?)
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> io::Result<[u8; N]> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or(io::Error::from_raw_os_error(libc::EINVAL))
}
