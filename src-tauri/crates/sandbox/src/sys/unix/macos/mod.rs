//! macOS: Seatbelt, by way of `sandbox-exec`. The launcher stays outside it.

pub mod process_tree;

use std::{
    io,
    os::unix::net::UnixStream,
    process::{Child, Stdio},
};

use rustix::net::RecvFlags;
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use super::{
    launcher_channel::{self, OwnPortCheck},
    launcher_config::LauncherConfig,
    seatbelt,
};
use crate::command_spec::CommandSpec;

pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();
pub const STRONGEST_SANDBOX: &str = "seatbelt";
pub const SANDBOX_ADVICE: &str =
    "macOS did not let Assay make a sandbox. Open Assay from the Finder, not from a program that is in one itself.";
const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// `sandbox-exec` applies them all.
#[derive(Default, Serialize, Deserialize)]
pub struct Restrictions {}

impl Restrictions {
    pub fn spawn(self, worker: &mut std::process::Command, app: &UnixStream) -> io::Result<(Child, OwnPortCheck)> {
        launcher_channel::send_file_sockets(app, None)?;
        Ok((worker.spawn()?, Box::new(|_| false)))
    }
}

pub fn best_sandbox(_wish: Option<&str>) -> Option<&'static str> {
    let mut trial = std::process::Command::new(PROGRAM);
    trial.args(["-p", seatbelt::BASE, "/usr/bin/true"]).stdin(Stdio::null()).stderr(Stdio::null());
    trial.status().is_ok_and(|status| status.success()).then_some(STRONGEST_SANDBOX)
}

pub fn masked_folders(_sandbox: &str) -> &'static [&'static str] {
    &[]
}

pub fn has_own_network(_sandbox: &str) -> bool {
    false
}

pub fn can_supervise(_sandbox: &str) -> bool {
    false
}

pub fn confined_command(spec: &CommandSpec<'_>) -> io::Result<Command> {
    let program = spec.program;
    let mut command = Command::new(&program.launcher);
    command.arg(crate::sys::LAUNCHER_FLAG);
    if spec.sandbox == STRONGEST_SANDBOX {
        let mut plan = spec.plan.clone();
        plan.rules.insert(spec.private.join("tmp"), crate::plan::Access::Write);
        let endpoints = spec.endpoints;
        let open: Vec<u16> = endpoints.granted().map(|(_, port)| port).chain([endpoints.proxy.port()]).collect();
        let mut closed = seatbelt::ports_of_servers(&listening_sockets()?);
        closed.retain(|port| !open.contains(port));
        command.arg(PROGRAM).args(seatbelt::arguments(&plan, &closed));
    }
    command.arg(&program.path).args(&program.arguments);
    let folder = program.folder.clone().into();
    let remove = Some(spec.private.into());
    LauncherConfig { folder, remove, ..LauncherConfig::default() }.attach_to(&mut command)?;
    Ok(command)
}

fn listening_sockets() -> io::Result<String> {
    let table = std::process::Command::new("/usr/sbin/netstat").args(["-an", "-p", "tcp"]).output()?;
    Ok(String::from_utf8_lossy(&table.stdout).into_owned())
}

/// A process has the same id everywhere, so there is nothing to prepare.
pub fn expect_worker(_reports: &UnixStream) -> io::Result<()> {
    Ok(())
}

/// Reads the worker's first report, and returns its process id.
pub fn receive_worker(reports: &tokio::net::UnixStream) -> io::Result<libc::pid_t> {
    let mut id = [0; 4];
    rustix::io::read(reports, &mut id)?;
    Ok(libc::pid_t::from_ne_bytes(id))
}

pub fn reads_variables_of(process: u32) -> bool {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, process as libc::c_int];
    let mut text = vec![0_u8; 1 << 20];
    let mut size = text.len();
    // SAFETY: the lengths are those of the buffers.
    let result =
        unsafe { libc::sysctl(name.as_mut_ptr(), 3, text.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0) };
    result == 0 && memchr::memmem::find(&text, b"PATH=").is_some()
}
