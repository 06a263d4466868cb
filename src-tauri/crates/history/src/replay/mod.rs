//! Finds the cells that made a file, judges what a replay of them gives, and exports them as a script.

mod causes;
mod export;
mod folder;
mod incidental;
mod judge;
mod lineage;
mod magics;
mod needs;
mod plan;
mod record;
mod script;
mod signs;
mod sys;
mod workspaces;

pub use export::{Script, Written, check_destination};
pub use folder::{Folder, Scratch, Source, Sources};
pub use judge::{Finding, judge};
pub use lineage::lineage;
pub use plan::{Adjustment, Ingredient, Plan, Step, Width};
pub use record::Record;
pub(crate) use workspaces::{mark_for_package, relocate_cells, settle_from_package};
pub use workspaces::{original_workspaces, relocated, workspaces};
