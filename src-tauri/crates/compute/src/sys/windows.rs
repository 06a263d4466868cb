//! The local shell and file modes on Windows.

use std::fs::Metadata;

/// For jobs on this machine.
pub fn own_shell() -> Result<&'static str, &'static str> {
    Err("Windows has no POSIX shell to run jobs in. Give this place an ssh alias.")
}

/// Windows cannot say which files are programs, so any may be run.
pub fn mode(_: &Metadata) -> u32 {
    0o755
}
