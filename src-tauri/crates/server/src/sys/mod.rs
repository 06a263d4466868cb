//! What differs between systems.

mod signals;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use signals::{QuitSignal, asked_to_quit};
pub use system::{
    AcceptedStream, Listener, Stream, close_stdout, connect, create_private_folder, nonblocking_stdout,
    release_large_allocations, remove_socket, stdout_file,
};
