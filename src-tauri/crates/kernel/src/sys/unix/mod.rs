//! Linux and macOS.

pub mod exit;
pub mod launcher;
pub mod layout;
pub mod login;
pub mod places;
pub mod process;

#[cfg_attr(target_os = "macos", path = "family_macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "family_linux.rs")]
mod family;

/// Sends a signal to a process, or with a negative id to a group.
fn signal(target: libc::pid_t, signal: libc::c_int) {
    // 0 and -1 would mean our own group, and everything that the user runs.
    if target.unsigned_abs() > 1 {
        // SAFETY: takes no pointers.
        unsafe { libc::kill(target, signal) };
    }
}
