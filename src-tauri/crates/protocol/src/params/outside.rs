//! What the commands about databases, the web and sources take.

use serde::Deserialize;
use ts_rs::TS;

use super::Secret;
use crate::{SessionId, TurnId};

params! {
    /// What is left out stays. An empty text removes it.
    SaveService { name: String, base_url: Option<String>, api_key: Option<Secret> }
    /// What is left out stays. An empty text removes it.
    UpdateServices { search_engine: Option<String>, email: Option<String> }
    ExportBibtex {
        session_id: SessionId,
        path: String,
        /// By default, what all the session's answers cite.
        turn_id: Option<TurnId>,
    }
}
