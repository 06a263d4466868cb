//! The local socket, or named pipe on Windows, on which a backend takes clients from other processes.
//!
//! Each backend is listed in the data folder (`registry`). A connection starts with a `handshake`, and then carries
//! JSON-RPC, one message a line. `listener` is the backend's side; `discovery` and `remote` are the client's.

mod discovery;
mod handshake;
mod listener;
mod registry;
mod remote;

pub use discovery::{Candidate, find_backends};
pub use listener::accept_clients;
pub use registry::Registry;
pub use remote::{RemoteBackend, RemoteMessages, RemoteRequests};
