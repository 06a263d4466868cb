//! What became of a store that was found damaged.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct StoreStatus {
    /// Where the damaged store now is. Null if none waits for the user's choice.
    pub set_aside: Option<String>,
    /// When the latest sound backup was made.
    pub backup_made_at: Option<i64>,
}
