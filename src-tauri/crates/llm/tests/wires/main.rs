//! The wires, from outside, against a scripted server on loopback.

#![expect(clippy::unwrap_used, reason = "the whole crate is a test")]

mod faults;
mod histories;
mod local;
mod replies;
mod requests;
mod scripts;
mod server;
mod setup;
mod signatures;
mod streams;
