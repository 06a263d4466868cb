//! Asks the user before a cell or a tool reads one of their other folders, or changes what Assay could not bring back.

mod changes;
mod fixed_sandbox;
mod kernel_gate;
mod question;
mod reads;
mod tools;

pub use changes::irreplaceable;
pub use fixed_sandbox::{ask_about_refusals, replace_if_outgrown};
pub use kernel_gate::KernelFileGate;
pub use tools::{open_folder_for_tool, permit_delete, permit_write};
