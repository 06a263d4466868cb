//! The parts of the sandbox's self-test that Windows lacks.

use std::{
    io,
    os::unix::net::{UnixListener, UnixStream},
    path::Path,
};

pub fn listen_on_socket(path: &Path) -> io::Result<UnixListener> {
    UnixListener::bind(path)
}

pub fn reaches_socket(path: &Path) -> bool {
    UnixStream::connect(path).is_ok()
}
