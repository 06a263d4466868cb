//! Windows.

pub mod account;
pub mod layout;
pub mod login;
pub mod tether;
