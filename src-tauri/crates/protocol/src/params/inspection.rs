//! What the commands that look into a kernel take.

use serde::Deserialize;
use ts_rs::TS;

use crate::{Language, Order, SessionId};

params! {
    AtCursor { session_id: SessionId, language: Option<Language>, code: String, cursor: u32 }
    GetHelp {
        session_id: SessionId,
        language: Option<Language>,
        code: String,
        /// Without it, all of `code` is the topic.
        cursor: Option<u32>,
    }
    ListVariables {
        session_id: SessionId,
        language: Option<Language>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }
    ListMembers {
        session_id: SessionId,
        language: Option<Language>,
        name: String,
        /// The `key` of each member on the way down from the variable.
        path: Option<Vec<String>>,
        limit: Option<u32>,
        cursor: Option<String>,
        order: Option<Order>,
    }
    PreviewVariable {
        session_id: SessionId,
        language: Option<Language>,
        name: String,
        /// The `key` of each member on the way down from the variable.
        path: Option<Vec<String>>,
        offset: Option<u64>,
        limit: Option<u32>,
    }
}
