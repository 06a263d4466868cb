//! What cells depend on, and what follows from it.

pub mod dataflow;
