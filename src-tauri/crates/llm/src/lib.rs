//! One message model, and the wires that carry it to a model.
//!
//! A wire (see `wire`) only translates. Transport, retries, limits and the wording of errors are shared.

mod address;
mod client;
mod connection;
mod error;
mod exchange;
mod http;
pub mod limits;
mod local;
mod message;
mod refusal;
mod retry;
mod sse;
mod wire;

pub use assay_protocol::Connection;
pub use client::Client;
pub use connection::destination;
pub use error::{Error, ErrorKind};
pub use local::find_local;
pub use message::*;
pub use retry::Patience;
