//! What the commands that write reports and packages take.

use serde::Deserialize;
use ts_rs::TS;

use crate::SessionId;

params! {
    ExportReport {
        session_id: SessionId,
        path: String,
        /// Whether to replace a file that has changed since the session last imported or exported it.
        overwrite: Option<bool>,
    }
    ExportSession {
        session_id: SessionId,
        path: String,
        /// Whether earlier versions of files and earlier runs of cells go along, as they do by default.
        earlier_versions: Option<bool>,
        /// Files of the workspace that stay behind.
        leave_out: Option<Vec<String>>,
    }
}
