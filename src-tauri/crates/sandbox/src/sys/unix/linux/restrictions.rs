//! What the launcher applies to a worker, between fork and exec.

use std::{
    io,
    os::{
        fd::AsFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{Child, Command},
    sync::{Arc, LazyLock},
    thread,
};

use rustix::thread::{CapabilitySet, CapabilitySets};
use serde::{Deserialize, Serialize};

use super::{
    NAME_SERVICES, filter,
    landlock_rules::{self, Coverage},
    supervisor::{self, Network, Policy, Sockets, Supervisor},
};
use crate::{
    AccessPlan,
    plan::Access,
    sys::unix::{
        file_messages::JsonPath,
        launcher_channel::{self, OwnPortCheck},
    },
};

/// A plan, as the launcher needs it.
#[derive(Serialize, Deserialize)]
pub struct Rules {
    rules: Vec<(JsonPath, Access)>,
    recorded: Vec<JsonPath>,
    homes: Vec<JsonPath>,
}

impl From<AccessPlan> for Rules {
    fn from(plan: AccessPlan) -> Self {
        Self {
            rules: plan.rules.into_iter().map(|(path, access)| (path.into(), access)).collect(),
            homes: plan.homes.into_iter().map(Into::into).collect(),
            recorded: plan.recorded.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<Rules> for AccessPlan {
    fn from(Rules { rules, recorded, homes }: Rules) -> Self {
        Self {
            rules: rules.into_iter().map(|(path, access)| (path.into(), access)).collect(),
            recorded: recorded.into_iter().map(Into::into).collect(),
            homes: homes.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub enum Restrictions {
    #[default]
    None,
    /// bubblewrap has applied the mounts. Only the rules on sockets and the basic seccomp filter remain.
    Remaining(Rules),
    Supervised {
        rules: Rules,
        network: Network,
    },
}

/// Tries the filter once, on a thread that then ends.
pub fn supervisor_works() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        let trial = || thread::Builder::new().spawn(|| filter::apply_supervised(true).is_ok());
        let may_read_children = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
            .map_or(true, |scope| matches!(scope.trim(), "0" | "1"));
        let landlock_version = landlock_rules::version();
        let can_take_descriptors = supervisor::can_take_descriptors();
        let works = landlock_version >= 1
            && may_read_children
            && can_take_descriptors
            && trial().is_ok_and(|trial| trial.join().unwrap_or(false));
        if !works {
            tracing::info!(landlock_version, may_read_children, can_take_descriptors, "the supervisor cannot run here");
        }
        works
    });
    *WORKS
}

pub fn landlock_works() -> bool {
    landlock_rules::version() >= landlock_rules::WITH_TRUNCATION && supervisor_works()
}

impl Restrictions {
    /// Starts the worker. Call it while this process has one thread. `app` first gets the supervisor's sockets, or a
    /// message that there is no supervisor.
    pub fn spawn(self, worker: &mut Command, app: &UnixStream) -> io::Result<(Child, OwnPortCheck)> {
        match self {
            Self::None => {
                launcher_channel::send_file_sockets(app, None)?;
                Ok((worker.spawn()?, Box::new(|_| false)))
            }
            Self::Remaining(rules) => {
                launcher_channel::send_file_sockets(app, None)?;
                let plan = AccessPlan::from(rules);
                let own = [&["/tmp", "/dev/shm"], NAME_SERVICES].concat();
                // SAFETY: with one thread, anything may be called between fork and exec.
                unsafe {
                    worker.pre_exec(move || {
                        landlock_rules::confine_sockets(&plan, &own).and_then(|()| filter::apply_basic())
                    })
                };
                Ok((worker.spawn()?, Box::new(|_| true)))
            }
            Self::Supervised { rules, network } => with_supervisor(worker, rules.into(), network, app),
        }
    }
}

fn with_supervisor(
    worker: &mut Command,
    plan: AccessPlan,
    network: Network,
    app: &UnixStream,
) -> io::Result<(Child, OwnPortCheck)> {
    let (questions, apps_questions) = UnixStream::pair()?;
    let (accesses, apps_accesses) = UnixStream::pair()?;
    launcher_channel::send_file_sockets(app, Some([apps_questions, apps_accesses]))?;
    // The supervisor acts for the worker, so it must have no more rights than the worker.
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;

    let has_own_network = matches!(network, Network::Own);
    let sockets = Arc::new(Sockets::new(plan.clone(), network));
    let coverage = Coverage::of(&plan);
    let policy = Policy::new(plan, coverage.clone());
    let (ours, theirs) = UnixStream::pair()?;
    let supervise = {
        let sockets = sockets.clone();
        move || {
            let listener = launcher_channel::receive_now(&ours)?.ok_or(io::ErrorKind::UnexpectedEof)?;
            Supervisor::run(listener, policy, sockets, [questions, accesses])
        }
    };
    // It starts first, since the worker's own `exec` is among the calls that wait for it.
    thread::Builder::new().spawn(supervise)?;
    let confine = move || {
        coverage.confine()?;
        launcher_channel::send(&theirs, Some(filter::apply_supervised(has_own_network)?.as_fd()))
    };
    // SAFETY: the only other thread waits for the listener, and holds no lock but perhaps the allocator's, which the C
    // library takes care of across a fork.
    let child = unsafe { worker.pre_exec(confine) }.spawn()?;
    Ok((child, Box::new(move |port| sockets.is_own_port(port))))
}
