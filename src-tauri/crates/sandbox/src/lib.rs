//! What a cell may touch, and how a program is started so. `docs/sandbox.md` says what that stops.

// Each platform reads its own part of a plan.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod caches;
mod command;
mod environment;
mod file_gate;
pub mod installer_settings;
mod keys;
mod launcher;
mod links;
mod plan;
mod program;
mod proxy;
mod renviron;
mod self_test;
mod spawner;
mod sys;
mod user_folders;
mod variables;

use std::{
    env, fmt,
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use command::Setting;
pub use command::{SandboxGuard, SandboxedProcess};
pub use file_gate::{
    AccessKind, Change, ChangeAnswer, ChangeKind, FileAccess, FileGate, FileRules, Reading, RefuseAll,
};
pub use keys::{find as find_keys, not_made_yet as keys_not_made_yet};
pub use launcher::{GRACE, find_launcher, run_launcher_if_asked};
#[cfg(unix)]
use plan::Access;
pub use plan::AccessPlan;
#[cfg(target_os = "linux")]
use plan::folder_to_ask_for;
pub use program::Program;
pub use renviron::names as renviron_names;
pub use self_test::sandbox_report;
pub use sys::{
    AccessReceiver, Exit, Pipes, Process, Readable, Reader, Tether, Writer, interpreter_in, is_interpreter,
    last_login_folders, login_folders, make_executable, prefix_of, spawn_tethered, system_folders,
};
pub use user_folders::is_system_path;
pub use variables::clean_variables;

/// Where paths lie inside each other, the most specific one wins.
#[derive(Clone)]
pub struct Confinement {
    /// The workspace, and granted folders. One that is reached through a link in another is left out.
    pub writable: Vec<PathBuf>,
    /// Files or folders inside writable ones.
    pub read_only: Vec<PathBuf>,
    /// Besides the user's keys, which are always hidden.
    pub hidden: Vec<PathBuf>,
    /// Exceptions inside hidden ones.
    pub readable: Vec<PathBuf>,
    /// Writable, for libraries' caches. It is made if it is missing.
    pub cache: PathBuf,
    /// Names of the app's variables that pass although they look like secrets.
    pub variables: Vec<String>,
    /// Each is `host:port`, and is reached without asking the gate, unless that is shut.
    pub ports: Vec<String>,
    pub gate: Arc<dyn Gate>,
    /// With none, whatever is not hidden can be read, and nothing is asked.
    pub files: Option<FileRules>,
}

#[async_trait::async_trait]
pub trait Gate: Send + Sync {
    /// Asked for each connection, before any lookup, and dropped if the client hangs up. `host` is in lower case, and
    /// an IPv6 address has no brackets. The client gets an error's text in a 403.
    async fn may_connect(&self, host: &str, port: u16) -> Result<(), String>;

    /// Resolves, with the reason, while nothing at all may pass. That ends open connections, and holds for granted ports.
    async fn until_closed(&self) -> String {
        std::future::pending().await
    }
}

/// A gate that lets nothing through.
pub struct Offline;

#[async_trait::async_trait]
impl Gate for Offline {
    async fn may_connect(&self, _: &str, _: u16) -> Result<(), String> {
        Err("This program may not use the network.".into())
    }
}

impl Confinement {
    /// Nothing is writable but `cache`, and there is no network.
    pub fn strict(cache: PathBuf) -> Self {
        Self {
            writable: Vec::new(),
            read_only: Vec::new(),
            hidden: Vec::new(),
            readable: Vec::new(),
            cache,
            variables: Vec::new(),
            ports: Vec::new(),
            gate: Arc::new(Offline),
            files: None,
        }
    }
}

impl fmt::Debug for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Confinement").field("writable", &self.writable).finish_non_exhaustive()
    }
}

/// "bubblewrap", "landlock", "seatbelt" or "none". The first call blocks for some milliseconds, to try it.
pub fn sandbox_name() -> &'static str {
    static NAME: LazyLock<&str> = LazyLock::new(|| match env::var("ASSAY_SANDBOX").as_deref() {
        Ok(NONE) => NONE,
        wish => sys::best_sandbox(wish.ok()).unwrap_or(NONE),
    });
    *NAME
}

/// Whether the sandbox asks the [`FileGate`] while a program runs. Otherwise its rules are fixed at the start.
pub fn has_supervisor() -> bool {
    sys::can_supervise(sandbox_name())
}

const NONE: &str = "none";
