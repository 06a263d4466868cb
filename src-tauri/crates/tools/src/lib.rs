//! The tools, and the dispatcher that every call passes, from the model or from a cell.

mod arguments;
mod dispatcher;
mod services;
mod tool;
mod tools;

pub use arguments::Arguments;
pub use dispatcher::{Dispatcher, Listing};
pub use services::Services;
pub use tool::{Answer, Context, Door};
