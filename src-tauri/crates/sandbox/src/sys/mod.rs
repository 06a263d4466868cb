//! What differs between the platforms, under the same names on each.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;

pub use native::{
    exit::Exit,
    launcher::run_launcher,
    process::{Process, spawn},
    sandbox::{
        AccessReceiver, FileLink, LauncherChannel, SANDBOX_ADVICE, STRONGEST_SANDBOX, best_sandbox, can_supervise,
        confined_command, has_own_network, listen_on_socket, masked_folders, reaches_socket, reads_variables_of,
    },
};

/// The first argument that makes one of Assay's programs act as a launcher.
pub const LAUNCHER_FLAG: &str = "--launch-worker";
/// How long an idle worker gets, once it is asked to end, to close the files that cells left open.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

pub trait Readable: AsyncRead + Send + Unpin {
    /// Stops writes to the pipe from waking the runtime, until the next read.
    fn pause_wakeups(&mut self) {}
}

pub type Reader = Box<dyn Readable>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// The app's ends of a worker's pipes.
pub struct Pipes {
    pub to_worker: Writer,
    pub from_worker: Reader,
    pub stdout: Reader,
    pub stderr: Reader,
}
