//! What the launcher applies to a worker, between fork and exec.

use std::{
    ffi::OsString,
    io,
    os::{
        fd::AsFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{Child, Command},
    sync::Arc,
    thread,
};

use rustix::thread::{CapabilitySet, CapabilitySets};
use serde::{Deserialize, Serialize};

use super::{NAME_SERVICES, broker::Broker, calls, files, filter};
use crate::{
    sandbox::{Access, Plan},
    sys::unix::inside::{self, OwnPorts},
};

/// A plan's rules. JSON cannot hold every path as text.
pub type Rules = Vec<(OsString, Access)>;

#[derive(Default, Serialize, Deserialize)]
pub enum Restrictions {
    #[default]
    None,
    /// bubblewrap has done most of it.
    Remaining(Rules),
    Landlock {
        rules: Rules,
        /// The hosts and ports that can be reached.
        open: Vec<(String, u16)>,
    },
}

/// Tries the filter on a thread that then ends.
pub fn landlock_works() -> bool {
    let trial = || thread::Builder::new().spawn(|| filter::apply_brokered().is_ok());
    let may_read_children = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
        .map_or(true, |scope| matches!(scope.trim(), "0" | "1"));
    files::is_supported()
        && may_read_children
        && calls::can_take_sockets()
        && trial().is_ok_and(|trial| trial.join().unwrap_or(false))
}

impl Restrictions {
    /// Call it while this process has one thread.
    pub fn spawn(self, worker: &mut Command) -> io::Result<(Child, OwnPorts)> {
        let plan = |rules: Rules| Plan {
            rules: rules.into_iter().map(|(path, access)| (path.into(), access)).collect(),
            ..Plan::default()
        };
        match self {
            Self::None => Ok((worker.spawn()?, Box::new(|_| false))),
            Self::Remaining(rules) => {
                let (plan, own) = (plan(rules), [&["/tmp", "/dev/shm"], NAME_SERVICES].concat());
                // SAFETY: with one thread, anything may be called between fork and exec.
                unsafe {
                    worker.pre_exec(move || files::confine_sockets(&plan, &own).and_then(|()| filter::apply_basic()))
                };
                Ok((worker.spawn()?, Box::new(|_| true)))
            }
            Self::Landlock { rules, open } => with_landlock(worker, plan(rules), open),
        }
    }
}

fn with_landlock(worker: &mut Command, plan: Plan, open: Vec<(String, u16)>) -> io::Result<(Child, OwnPorts)> {
    let broker = Arc::new(Broker::new(plan.clone(), open));
    let (ours, theirs) = UnixStream::pair()?;
    let confine = move || {
        files::confine(&plan)?;
        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        inside::send(&theirs, Some(filter::apply_brokered()?.as_fd()))
    };
    // SAFETY: with one thread, anything may be called between fork and exec.
    let child = unsafe { worker.pre_exec(confine) }.spawn()?;
    let listener = inside::receive_now(&ours)?.ok_or(io::ErrorKind::UnexpectedEof)?;
    let serving = broker.clone();
    thread::Builder::new().spawn(move || calls::serve(&listener, |call| serving.perform(call)))?;
    Ok((child, Box::new(move |port| broker.is_own_port(port))))
}
