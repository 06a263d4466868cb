//! The turn loop and what it says to the model. It knows no store, kernel or HTTP.

mod briefing;
mod compaction;
mod fence;
mod packages;
mod plan;
mod prompt;
mod report;
mod role;
mod shown;
mod title;
mod turn;
mod world;

pub use briefing::{FileNote, Situation, TABLES_BYTES, Told, brief};
pub use plan::steps;
pub use prompt::{APPROVED, Standing, note};
pub use report::ends;
pub use role::Role;
pub use shown::{Shown, shown_in};
pub use title::{opening, title_from, title_request};
pub use turn::{Ending, Setting, output_bytes, run_turn};
pub use world::{CallResult, CellResult, Context, Purpose, World};
