//! Windows.

mod console;
pub mod exit;
pub mod fifo;
mod handles;
pub mod launcher;
pub mod layout;
pub mod login;
pub mod places;
pub mod process;
pub mod sandbox;
