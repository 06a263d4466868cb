//! Runs an agent's kernels: starts them when needed, gives them cells in order, and saves and restores their variables.
//!
//! One task owns each kernel (`task`, `owner`). A [`Runtime`] sends those tasks work, and reads the views that they
//! publish. Its [`Queue`] orders cells and saves across the agent's kernels. The crate knows kernels only through the
//! traits of `assay_kernel`, and the application only through those of `host`.

mod cell;
mod context;
mod ending;
mod generation;
mod host;
mod idle;
mod owner;
mod progress;
mod queue;
mod report;
mod running;
mod runtime;
mod saving;
mod startup;
mod task;
mod view;
mod work;

pub use cell::{Attempt, CellHost, CellRequest, CellRun};
pub use context::{RuntimeOptions, SavePolicy};
pub use host::{KernelSandbox, RuntimeEvent, RuntimeHost, SandboxFit, SleepSettings};
pub use queue::{Queue, QueueEntry, Ticket};
pub use report::fate_of_unsaved;
pub use runtime::Runtime;
pub use view::{GenerationView, KernelStatus, State};
pub use work::Checkpoint;
