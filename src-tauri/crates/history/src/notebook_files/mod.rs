//! Keeps a notebook and its file in step: what differs, merging the file's changes, and the cells to save.

mod base;
mod diff;
mod merge;
mod order;
mod resolve;
mod save;

pub use base::{Base, Link};
pub use diff::diff;
pub use merge::{Changes, imported, merge};
pub use resolve::resolve;
pub use save::{NotebookWriter, Written};
