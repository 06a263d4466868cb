//! Receives the calls that the seccomp filter hands over, with copies of their arguments that the caller cannot change.

use std::{
    fs::{self, File},
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::fs::FileExt,
    },
    thread,
};

use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

pub struct Call {
    pub thread: u32,
    /// The caller's own socket, under a descriptor of ours.
    pub socket: OwnedFd,
    pub verb: Verb,
}

pub enum Verb {
    /// With the bytes of a `sockaddr`.
    Connect(Vec<u8>),
    Listen(i32),
}

/// Containers often forbid it.
pub fn can_take_sockets() -> bool {
    let own = pidfd_open(rustix::process::getpid(), PidfdFlags::empty());
    own.is_ok_and(|own| pidfd_getfd(&own, own.as_raw_fd(), PidfdGetfdFlags::empty()).is_ok())
}

/// Each call gets a thread, since connecting can block. Its caller gets the result of `perform`.
pub fn serve(listener: &OwnedFd, perform: impl Fn(Call) -> io::Result<()> + Sync) {
    thread::scope(|scope| {
        while let Some(notice) = next(listener) {
            let perform = &perform;
            let work = move || reply(listener, notice.id, read(listener, &notice).and_then(perform));
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                reply(listener, notice.id, Err(error));
            }
        }
    });
}

fn next(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    loop {
        let mut waiting = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the structures are plain numbers, of the types that these calls fill in, and outlive them.
        unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            if libc::poll(&mut waiting, 1, -1) > 0 && waiting.revents & libc::POLLIN == 0 {
                return None;
            }
            if libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) == 0 {
                return Some(notice);
            }
        }
    }
}

fn read(listener: &OwnedFd, notice: &libc::seccomp_notif) -> io::Result<Call> {
    let ([descriptor, second, third, ..], thread) = (notice.data.args, notice.pid);
    let status = fs::read(format!("/proc/{thread}/status"))?;
    let status = String::from_utf8_lossy(&status);
    let process = status.lines().find_map(|line| Pid::from_raw(line.strip_prefix("Tgid:")?.trim().parse().ok()?));
    let process = pidfd_open(process.ok_or(io::ErrorKind::NotFound)?, PidfdFlags::empty())?;
    let socket = pidfd_getfd(process, descriptor as i32, PidfdGetfdFlags::empty())?;
    let verb = if libc::c_long::from(notice.data.nr) == libc::SYS_listen {
        Verb::Listen(second as i32)
    } else {
        let mut address = vec![0; (third as u32 as usize).min(size_of::<libc::sockaddr_storage>())];
        File::open(format!("/proc/{thread}/mem"))?.read_exact_at(&mut address, second)?;
        Verb::Connect(address)
    };
    // The caller may have died meanwhile, and its id gone to another process.
    // SAFETY: the id outlives the call.
    if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &notice.id) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Call { thread, socket, verb })
}

fn reply(listener: &OwnedFd, id: u64, result: io::Result<()>) {
    let error = result.err().map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EACCES));
    let response = libc::seccomp_notif_resp { id, val: 0, error, flags: 0 };
    // SAFETY: the response outlives the call.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}
