//! One message model, and the wires that carry it to a model.

mod message;

pub use message::*;
