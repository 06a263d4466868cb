//! Windows.

mod console;
pub mod exit;
mod handles;
pub mod launcher;
pub mod process;
pub mod sandbox;
