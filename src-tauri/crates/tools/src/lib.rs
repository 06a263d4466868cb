//! The tools, and the dispatcher that every call passes, from the model or from a cell.

mod arguments;
mod dispatcher;
mod fitting;
pub mod jobs;
mod mcp;
pub mod outside;
pub mod roles;
mod searching;
mod services;
pub mod skills;
mod tool;
mod tools;
mod unmasking;

pub use arguments::Arguments;
pub use dispatcher::{Dispatcher, Listing};
pub use services::Services;
pub use tool::{Answer, Context, Door};
