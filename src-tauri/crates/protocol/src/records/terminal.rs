//! The user's terminals.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct OpenedTerminal {
    /// It works only on the connection that opened the terminal.
    pub terminal_id: String,
    /// The shell's name, such as `bash`.
    pub shell: String,
    /// Why an environment of the session is not active in it.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TerminalOutput {
    /// The next bytes. They can end in the middle of a character.
    pub base64: String,
    /// Set once the shell has ended and all of its output has been read.
    pub exit_code: Option<u32>,
}
