//! What commands return. Times are milliseconds since 1970, in UTC.

mod artifact;
mod cell;
mod file;
mod inspect;
mod kernel;
mod output;
mod permission;
mod project;
mod session;
mod settings;
mod state;
mod table;
mod timeline;
mod turn;

pub use artifact::*;
pub use cell::*;
pub use file::*;
pub use inspect::*;
pub use kernel::*;
pub use output::*;
pub use permission::*;
pub use project::*;
pub use session::*;
pub use settings::*;
pub use state::*;
pub use table::*;
pub use timeline::*;
pub use turn::*;

/// The reply of a command that has nothing to say: `{}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct Empty {}
