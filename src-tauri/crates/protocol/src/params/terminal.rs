//! What the commands of a terminal take.

use serde::Deserialize;
use ts_rs::TS;

use crate::SessionId;

params! {
    OpenTerminal { session_id: SessionId, columns: u16, rows: u16 }
    OnTerminal { terminal_id: String }
    WriteTerminal { terminal_id: String, text: String }
    ResizeTerminal { terminal_id: String, columns: u16, rows: u16 }
}
