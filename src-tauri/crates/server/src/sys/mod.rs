//! What differs between systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{
    AcceptedStream, Listener, Stream, close_stdout, connect, create_private_folder, nonblocking_stdout,
    release_large_allocations, remove_socket,
};
