//! One backend, many clients: stdio, the local socket and the browser.
//!
//! A program gets a [`Backend`], which runs in its own process or in another, and opens a [`Connection`] to it for each
//! of its clients. A connection carries JSON-RPC text, and is the same in both cases.

mod backend;
mod broadcast;
mod caller;
mod client;
mod connection;
mod host;
mod outbox;
mod relative_paths;
mod rpc;
mod socket;
mod stdio;
mod sys;
mod terminals;
mod variables;
mod watches;
pub mod web;

pub use backend::{AttachOptions, Backend};
pub use broadcast::is_events_missed;
pub use client::Client;
pub use connection::{Connection, Messages, Requests};
pub use host::BackendStatus;
pub use stdio::Stdio;
pub use sys::{QuitSignal, asked_to_quit, stdout_file};
