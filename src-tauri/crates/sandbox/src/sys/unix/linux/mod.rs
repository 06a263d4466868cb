//! Linux: bubblewrap or else Landlock, and in either a supervisor that seccomp hands calls to.

mod bubblewrap;
pub mod family;
mod files;
mod filter;
mod restrictions;
mod supervisor;

use std::{
    io,
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
};

use rustix::net::RecvFlags;
use tokio::process::Command;

pub use self::restrictions::Restrictions;
use self::supervisor::Network;
use super::orders::Orders;
use crate::{Access, AccessPlan, Setting};

pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
pub const STRONGEST_SANDBOX: &str = BUBBLEWRAP;
pub const SANDBOX_ADVICE: &str = "For the full sandbox, install the package bubblewrap and restart Assay. If it is \
    installed, this system denies it user namespaces. On Ubuntu 24.04, an administrator can install the package \
    apparmor-profiles, copy /usr/share/apparmor/extra-profiles/bwrap-userns-restrict to /etc/apparmor.d, and run \
    \"systemctl reload apparmor\".";
const BUBBLEWRAP: &str = "bubblewrap";
const LANDLOCK: &str = "landlock";
/// Where users' names come from on centrally managed computers.
const NAME_SERVICES: &[&str] = &["/var/lib/sss/pipes/nss"];

pub fn best_sandbox(wish: Option<&str>) -> Option<&'static str> {
    let best = (wish != Some(LANDLOCK) && bubblewrap::works()).then_some(BUBBLEWRAP);
    best.or_else(|| restrictions::landlock_works().then_some(LANDLOCK))
}

/// The system folders that the sandbox replaces, since the sockets in them are ways out.
pub fn screens(sandbox: &str) -> &'static [&'static str] {
    if sandbox == BUBBLEWRAP { &["/tmp", "/run"] } else { &[] }
}

pub fn has_own_network(sandbox: &str) -> bool {
    sandbox == BUBBLEWRAP
}

/// Whether this sandbox can ask about files while its program runs.
pub fn can_supervise(sandbox: &str) -> bool {
    let is_turned_off = || std::env::var_os("ASSAY_SUPERVISOR").is_some_and(|wish| wish == "off");
    sandbox == LANDLOCK || (sandbox == BUBBLEWRAP && !is_turned_off() && restrictions::supervisor_works())
}

pub fn confined_command(setting: &Setting<'_>) -> io::Result<Command> {
    let (program, entrances) = (setting.program, setting.entrances);
    let mut orders = Orders { folder: program.folder.clone().into(), ..Orders::default() };
    let mut command = if setting.sandbox == BUBBLEWRAP {
        let granted = entrances.granted().filter_map(|(host, port)| Some((entrances.stand_in(host)?, port).into()));
        orders.listen = [entrances.proxy].into_iter().chain(granted).collect();
        orders.restrictions = if setting.is_supervised {
            Restrictions::Supervised { rules: plan_inside_bubblewrap(setting).into(), network: Network::Own }
        } else {
            Restrictions::Remaining(setting.plan.clone().into())
        };
        bubblewrap::command(setting)?
    } else {
        if setting.sandbox == LANDLOCK {
            let granted = entrances.granted().map(|(host, port)| (host.to_owned(), port));
            let open = granted.chain([(entrances.proxy.ip().to_string(), entrances.proxy.port())]).collect();
            let rules = plan_for_landlock(setting).into();
            orders.restrictions = Restrictions::Supervised { rules, network: Network::Shared(open) };
        }
        orders.remove = Some(setting.private.into());
        Command::new(&program.launcher)
    };
    command.arg(crate::launcher::LAUNCHER_FLAG).arg(&program.path).args(&program.arguments);
    orders.give(&mut command)?;
    Ok(command)
}

/// Adds what bubblewrap gets from a `/dev` and a `/run` of its own.
fn plan_for_landlock(setting: &Setting<'_>) -> AccessPlan {
    let hidden = ["/dev", "/run/user", "/run/secrets"].map(|path| (path.into(), Access::Hidden));
    let devices = ["null", "zero", "full", "random", "urandom", "shm"].map(|name| Path::new("/dev").join(name));
    let writable = devices.into_iter().chain(accelerators()).chain([setting.private.join("tmp")]);
    let mut plan = setting.plan.clone();
    plan.rules.extend(hidden.into_iter().chain(writable.map(|path| (path, Access::Write))));
    plan
}

/// Seen from inside, these folders are the sandbox's own.
fn plan_inside_bubblewrap(setting: &Setting<'_>) -> AccessPlan {
    let mut plan = setting.plan.clone();
    let own = ["/tmp", "/dev", "/proc"].iter().filter_map(|folder| Path::new(folder).canonicalize().ok());
    for folder in own.chain([setting.temporary.to_owned()]) {
        if plan.access(&folder) != Access::Guarded {
            plan.rules.insert(folder, Access::Write);
        }
    }
    plan
}

/// The devices of NVIDIA, AMD, Intel and WSL.
fn accelerators() -> impl Iterator<Item = PathBuf> {
    let is_one = |name: &str| ["nvidia", "dri", "kfd", "accel", "dxg"].iter().any(|start| name.starts_with(start));
    let devices = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    devices.filter(move |device| is_one(&device.file_name().to_string_lossy())).map(|device| device.path())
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
