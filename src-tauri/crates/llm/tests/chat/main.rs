//! The Chat Completions wire, from outside, against a scripted server on loopback.

#![expect(clippy::unwrap_used, reason = "the whole crate is a test")]

mod faults;
mod requests;
mod server;
mod setup;
mod streams;
