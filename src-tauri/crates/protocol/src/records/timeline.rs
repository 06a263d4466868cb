//! Who worked in a session, on what, for how long and at what cost.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AgentId, Turn, TurnId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Tokens {
    /// The whole prompt, `cached` included.
    pub input: u64,
    pub cached: u64,
    /// The whole reply, reasoning included.
    pub output: u64,
}

/// An agent that another delegated a task to. It has one turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Child {
    pub agent_id: AgentId,
    /// The agent that delegated the task. The root agent has its session's id.
    pub parent_id: AgentId,
    /// The root agent's turn that it works for; null if a cell of the user's started it.
    pub root_turn_id: Option<TurnId>,
    pub task: String,
    pub turn: Turn,
}

/// One model call, tool call or cell on the timeline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Span {
    /// The id of the model call, the tool call or the cell, depending on `kind`.
    pub span_id: String,
    pub kind: SpanKind,
    /// The model, the tool, or the cell's first line.
    pub label: String,
    /// What a model call was for: `step`, `summary`, `llm` or `title`.
    pub purpose: Option<String>,
    pub agent_id: AgentId,
    pub turn_id: Option<TurnId>,
    pub started_at: i64,
    /// Null while it runs, or if it was cut off.
    pub finished_at: Option<i64>,
    pub tokens: Option<Tokens>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SpanKind {
    Model,
    Tool,
    Cell,
}

/// One request to a model, byte for byte. Its headers, which hold the key, are not kept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Sent {
    pub url: String,
    pub body: String,
}
