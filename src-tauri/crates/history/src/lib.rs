//! What cells depend on, and what follows from it.

pub mod citations;
pub mod claims;
pub mod package;
pub mod replay;
pub mod report;
pub mod tries;
pub mod undo;
