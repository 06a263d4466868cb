//! What cells depend on, and what follows from it.

pub mod package;
pub mod report;
pub mod dataflow;
pub mod versions;
