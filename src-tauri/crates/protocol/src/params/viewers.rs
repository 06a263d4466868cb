//! What the viewers' commands take.

use serde::Deserialize;
use ts_rs::TS;

use crate::SessionId;

params! {
    ViewText {
        session_id: SessionId,
        path: String,
        version: Option<u32>,
        /// In bytes, after unpacking. At most 32 MiB, which is the default.
        limit: Option<u32>,
    }
}
