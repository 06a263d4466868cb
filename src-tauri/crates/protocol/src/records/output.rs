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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Stream {
    Stdout,
    Stderr,
}
