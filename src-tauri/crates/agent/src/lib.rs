//! The turn loop and what it says to the model. It knows no store, kernel or HTTP.

mod briefing;
mod fence;
mod prompt;
mod report;
mod title;
mod turn;
mod world;

pub use briefing::{FileNote, Situation, Told, brief};
pub use prompt::note;
pub use title::{opening, title_from, title_request};
pub use turn::{Ending, Limits, run_turn};
pub use world::{CallResult, CellResult, World};
