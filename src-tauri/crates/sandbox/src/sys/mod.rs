//! What differs between the platforms, under the same names on each.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;

pub use native::{
    exit::Exit,
    launcher::run_launcher,
    layout::{
        activation_folders, interpreter_in, is_interpreter, is_path_variable, make_executable, prefix_of,
        system_folders,
    },
    login::{last_login_folders, login_folders},
    process::{Process, spawn},
    sandbox::{
        AccessReceiver, FileLink, Inside, SANDBOX_ADVICE, STRONGEST_SANDBOX, account_home, best_sandbox, can_supervise,
        confined_command, has_own_network, listen_on_socket, private_folder, reaches_socket, reads_variables_of,
        screens,
    },
    tether::{Tether, spawn_tethered},
};

pub trait Readable: AsyncRead + Send + Unpin {
    /// Until the next read, what is written wakes nobody.
    fn pause_wakeups(&mut self) {}
}

pub type Reader = Box<dyn Readable>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Our ends of a worker's pipes.
pub struct Pipes {
    pub to_worker: Writer,
    pub from_worker: Reader,
    pub stdout: Reader,
    pub stderr: Reader,
}
