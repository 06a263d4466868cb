//! Shells on Linux and macOS.

use std::{
    fs::File,
    io::{self, Write},
    os::fd::BorrowedFd,
    path::PathBuf,
};

use portable_pty::{CommandBuilder, MasterPty};

/// `SHELL`, or else the shell in the system's records.
pub fn user_shell() -> PathBuf {
    CommandBuilder::new_default_prog().get_shell().into()
}

/// The library's own writer types a line break when it is dropped, which would run a half-typed command.
pub fn writer(master: &dyn MasterPty) -> io::Result<Box<dyn Write + Send>> {
    let descriptor = master.as_raw_fd().ok_or(io::ErrorKind::Unsupported)?;
    // SAFETY: `master` keeps the descriptor open for as long as it is borrowed here.
    let descriptor = unsafe { BorrowedFd::borrow_raw(descriptor) };
    Ok(Box::new(File::from(descriptor.try_clone_to_owned()?)))
}

/// Kills a shell, which leads its own process group.
pub fn kill_group(process_id: u32) {
    if let Ok(group) = libc::pid_t::try_from(process_id) {
        // SAFETY: it takes no pointers.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}
