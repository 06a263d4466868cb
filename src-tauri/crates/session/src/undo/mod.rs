//! Checkpoints before turns, and the ways back to them: undo, redo and fork.

mod checkpoint;
mod fork;
mod rewind;

pub use checkpoint::{before_cell, before_change};
pub use fork::fork;
pub use rewind::{redo, undo};
