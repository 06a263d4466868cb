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
mod step;
mod title;
mod turn;
mod world;

pub use briefing::{Briefed, FileStamp, Situation, TABLES_BYTES, brief};
pub use plan::plan_steps;
pub use prompt::{APPROVED, PromptContext, note};
pub use report::{head_and_tail, output_bytes};
pub use role::AgentRole;
pub use shown::{Shown, shown_in};
pub use step::TurnSettings;
pub use title::{opening, title_from, title_request};
pub use turn::{TurnOutcome, run_turn};
pub use world::{CallResult, CellResult, Conversation, Purpose, World};
