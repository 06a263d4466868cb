//! Linux and macOS.

pub mod exit;
pub mod launcher;
pub mod layout;
pub mod login;
pub mod process;
pub mod tether;

mod account;
mod file_link;
mod file_messages;
mod inside;
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux/mod.rs")]
mod native;
mod orders;
mod probes;
mod receiver;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

pub mod sandbox {
    pub use super::{
        account::{account_home, private_folder},
        file_link::{AccessReceiver, FileLink},
        inside::Inside,
        native::{
            SANDBOX_ADVICE, STRONGEST_SANDBOX, best_sandbox, can_supervise, confined_command, has_own_network,
            reads_variables_of, screens,
        },
        probes::{listen_on_socket, reaches_socket},
    };
}

/// Sends a signal to a process, or with a negative id to a group.
fn signal(target: libc::pid_t, signal: libc::c_int) {
    // 0 and -1 would mean our own group, and everything that the user runs.
    if target.unsigned_abs() > 1 {
        // SAFETY: takes no pointers.
        unsafe { libc::kill(target, signal) };
    }
}
