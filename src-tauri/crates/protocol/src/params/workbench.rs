//! What the commands that span all sessions take.

use serde::Deserialize;
use ts_rs::TS;

use crate::Order;

params! {
    ListHits { query: String, limit: Option<u32>, cursor: Option<String>, order: Option<Order> }
    SaveWindowState {
        name: String,
        /// Null removes the value.
        value: Option<String>,
    }
}
