//! Linux: bubblewrap, or else Landlock with seccomp.

mod bubblewrap;
pub mod family;

use std::{io, os::unix::net::UnixStream};

use rustix::net::RecvFlags;
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use super::orders::Orders;
use crate::sandbox::Setting;

pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
pub const STRONGEST_SANDBOX: &str = BUBBLEWRAP;
pub const SANDBOX_ADVICE: &str = "For the full sandbox, install the package bubblewrap and restart Assay. If it is \
    installed, this system denies it user namespaces. On Ubuntu, an administrator can enable the AppArmor profile \
    bwrap-userns-restrict.";
const BUBBLEWRAP: &str = "bubblewrap";

/// What a launcher applies by itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Restrictions {
    own_network: bool,
}

pub fn best_sandbox(wish: Option<&str>) -> Option<&'static str> {
    (wish != Some("landlock") && bubblewrap::works()).then_some(BUBBLEWRAP)
}

/// The system folders that the sandbox replaces, since the sockets in them are ways out.
pub fn screens(sandbox: &str) -> &'static [&'static str] {
    if sandbox == BUBBLEWRAP { &["/tmp", "/run"] } else { &[] }
}

pub fn has_own_network(sandbox: &str) -> bool {
    sandbox == BUBBLEWRAP
}

pub fn confined_command(setting: &Setting<'_>) -> io::Result<Command> {
    let program = setting.program;
    let mut orders = Orders { folder: program.folder.clone().into(), ..Orders::default() };
    let mut command = if setting.sandbox == BUBBLEWRAP {
        let entrances = setting.entrances;
        let granted = entrances.granted().filter_map(|(host, port)| Some((entrances.stand_in(host)?, port).into()));
        orders.listen = [entrances.proxy].into_iter().chain(granted).collect();
        orders.restrictions.own_network = true;
        bubblewrap::command(setting)?
    } else {
        orders.remove = Some(setting.private.into());
        Command::new(&program.launcher)
    };
    command.arg(crate::launch::LAUNCHER_FLAG).arg(&program.path).args(&program.arguments);
    orders.give(&mut command)?;
    Ok(command)
}

impl Restrictions {
    pub fn spawn(&self, worker: &mut std::process::Command) -> io::Result<std::process::Child> {
        worker.spawn()
    }

    pub fn is_own_port(&self, _port: u16) -> bool {
        self.own_network
    }
}

/// Has the system add the sender's id to each message, as we know it: a sandbox has its own numbers.
pub fn expect_worker(reports: &UnixStream) -> io::Result<()> {
    Ok(rustix::net::sockopt::set_socket_passcred(reports, true)?)
}

/// Reads the worker's first report, and returns its process id.
pub fn receive_worker(reports: &tokio::net::UnixStream) -> io::Result<libc::pid_t> {
    use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, recvmsg};

    let mut space = [std::mem::MaybeUninit::uninit(); rustix::cmsg_space!(ScmCredentials(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    if recvmsg(reports, &mut [io::IoSliceMut::new(&mut [0; 4])], &mut attached, RECEIVE_FLAGS)?.bytes == 0 {
        // The credentials that come with the socket's end hold no process.
        std::mem::forget(attached);
        return Ok(0);
    }
    let sender = attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmCredentials(sender) => Some(sender.pid.as_raw_nonzero().get()),
        _ => None,
    });
    Ok(sender.unwrap_or(0))
}

pub fn reads_variables_of(process: u32) -> bool {
    // In a sandbox with its own numbers, the id can be ours.
    process != std::process::id() && std::fs::read(format!("/proc/{process}/environ")).is_ok()
}
