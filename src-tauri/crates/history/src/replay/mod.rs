//! Finds the cells that made a file, judges what a replay of them gives, and exports them as a script.

mod causes;
mod export;
mod folder;
mod judge;
mod plan;
mod record;
mod script;
mod signs;
mod sys;
mod timeless;
mod variables;

pub use causes::{changed_packages, in_code};
pub use export::export;
pub use folder::{Folder, Scratch, Source, Sources};
pub use judge::{Finding, judge};
pub use plan::{Plan, Step, Width};
pub use record::Record;
pub(crate) use script::folder_warning;
pub use script::{relocated, workspaces};
