//! The local shell and file modes on Linux and macOS.

use std::{fs::Metadata, os::unix::fs::PermissionsExt};

/// For jobs on this machine.
pub fn own_shell() -> Result<&'static str, &'static str> {
    Ok("/bin/sh")
}

pub fn mode(file: &Metadata) -> u32 {
    file.permissions().mode() & 0o777
}
