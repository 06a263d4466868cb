//! What commands return. Times are milliseconds since 1970, in UTC.

mod cell;
mod kernel;
mod output;
mod session;
mod settings;
mod turn;

pub use cell::*;
pub use kernel::*;
pub use output::*;
pub use session::*;
pub use settings::*;
pub use turn::*;

/// The reply of a command that has nothing to say: `{}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct Empty {}
