//! Linux and macOS.

pub mod exit;
pub mod launcher;
pub mod process;

mod file_link;
mod file_messages;
mod launcher_channel;
mod launcher_config;
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux/mod.rs")]
mod native;
mod probes;
mod receiver;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

pub mod sandbox {
    pub use super::{
        file_link::{AccessReceiver, FileLink},
        launcher_channel::LauncherChannel,
        native::{
            SANDBOX_ADVICE, STRONGEST_SANDBOX, best_sandbox, can_supervise, confined_command, has_own_network,
            masked_folders, reads_variables_of,
        },
        probes::{listen_on_socket, reaches_socket},
    };
}
