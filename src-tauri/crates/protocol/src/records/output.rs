//! A cell's outputs, in nbformat 4.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// Media type to content: text, base64 for images other than SVG, or JSON for JSON types.
pub type Bundle = Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "output_type", rename_all = "snake_case")]
pub enum Output {
    Stream { name: Stream, text: String },
    DisplayData { data: Bundle, metadata: Bundle },
    ExecuteResult { data: Bundle, metadata: Bundle, execution_count: Option<u64> },
    Error { ename: String, evalue: String, traceback: Vec<String> },
}

impl Output {
    /// As a terminal would print it. `of_bundle` chooses the words for a rich output.
    pub fn text(&self, of_bundle: impl FnOnce(&Bundle) -> String) -> String {
        match self {
            Self::Stream { text, .. } => text.clone(),
            Self::DisplayData { data, .. } | Self::ExecuteResult { data, .. } => of_bundle(data) + "\n",
            Self::Error { ename, evalue, traceback } if traceback.is_empty() => format!("{ename}: {evalue}\n"),
            Self::Error { traceback, .. } => traceback.join("\n") + "\n",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    Stdout,
    Stderr,
}
