//! Kernels: worker processes, their output and their environments. `docs/workers.md` has the protocol.

mod bytecode;
mod cell;
mod conduit;
mod environments;
mod kernel;
mod language;
mod launch;
mod manifest;
mod pace;
mod proxy;
mod running;
mod sandbox;
mod snapshot;
mod spawner;
mod supervisor;
mod sys;
mod transcript;
mod variables;
mod wire;
mod workers;

pub use cell::{End, Executed, Execution, Listener};
pub use environments::{Consent, Environments, InstallPlan, Interpreters, Workshop, check_packages};
pub use kernel::Kernel;
pub use launch::{Launch, hash_seed, lightest_launcher, run_launcher_if_asked};
pub use sandbox::{
    AccessKind, Change, ChangeAnswer, ChangeKind, Confinement, FileAccess, FileGate, FileRules, Gate, Program, Reading,
    find_keys, has_supervisor, is_system_path, keys_not_made_yet, sandbox_name, sandbox_report,
};
pub use snapshot::{Omissions, Weight};
pub use sys::last_login_folders;
pub use variables::cleaned;
