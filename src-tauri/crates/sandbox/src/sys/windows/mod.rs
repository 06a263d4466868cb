//! Windows.

mod console;
pub mod exit;
mod handles;
pub mod launcher;
pub mod layout;
pub mod login;
pub mod process;
pub mod sandbox;
pub mod tether;
