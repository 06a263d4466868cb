//! Asks the user before a cell or a tool reads one of their other folders, or changes what Assay could not bring back.

mod changes;
mod fixed_sandbox;
mod kernel_gate;
mod reads;
mod tools;
mod work;

pub use changes::{Requester, irreplaceable, permit_changes, waived};
pub use fixed_sandbox::{ask_about_refusals, retire_if_outgrown};
pub use kernel_gate::KernelFileGate;
pub use reads::allowed_folders;
pub use tools::open_folder_for_tool;
pub use work::RecentWork;
