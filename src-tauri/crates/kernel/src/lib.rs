//! Kernels: worker processes and their output. `docs/workers.md` has the protocol.

mod bytecode;
mod cell;
mod kernel;
mod launch;
mod running;
mod snapshot;
mod snapshot_pipe;
mod supervisor;
mod sys;
mod throttle;
mod transcript;
mod wire;
mod workers;

pub use cell::{End, Executed, Execution, Listener};
pub use kernel::Kernel;
pub use launch::{Launch, hash_seed};
pub use snapshot::{Omissions, Weight};
