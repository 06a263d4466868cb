//! Reads, from another process's JSON, the events that `assay run` shows or acts on.

use std::collections::HashMap;

use assay_protocol::{Event, EventKind, Scope, json};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// `None` for every other event.
pub fn parse(text: &str) -> Option<Event> {
    let fields = Fields(serde_json::from_str(text).ok()?);
    let kind = match fields.get::<String>("type")?.as_str() {
        "turn_started" => EventKind::TurnStarted { turn: fields.get("turn")? },
        "child_changed" => EventKind::ChildChanged { child: fields.get("child")? },
        "text_chunk" => EventKind::TextChunk { chunk: fields.get("chunk")? },
        "message_stored" => EventKind::MessageStored { message: fields.get("message")? },
        "model_retry" => EventKind::ModelRetry {
            attempt: fields.get("attempt")?,
            wait_ms: fields.get("wait_ms")?,
            cause: fields.get("cause")?,
        },
        "step" => EventKind::Step {
            call_id: fields.get("call_id")?,
            tool: fields.get("tool")?,
            status: fields.get("status")?,
        },
        "compacting" => EventKind::Compacting,
        "notebook_cell_start" => EventKind::NotebookCellStart {
            cell_id: fields.get("cell_id")?,
            state_revision: fields.get("state_revision")?,
            generation_id: fields.get("generation_id")?,
        },
        "notebook_cell_chunk" => EventKind::NotebookCellChunk {
            cell_id: fields.get("cell_id")?,
            stream: fields.get("stream")?,
            chunk: fields.get("chunk")?,
        },
        "notebook_cell_output" => {
            EventKind::NotebookCellOutput { cell_id: fields.get("cell_id")?, output: fields.get("output")? }
        }
        "notebook_cell_long" => {
            EventKind::NotebookCellLong { cell_id: fields.get("cell_id")?, elapsed_s: fields.get("elapsed_s")? }
        }
        "notebook_cell_finished" => EventKind::NotebookCellFinished {
            cell_id: fields.get("cell_id")?,
            state_revision: fields.get("state_revision")?,
            generation_id: fields.get("generation_id")?,
            status: fields.get("status")?,
        },
        "env_progress" => EventKind::EnvProgress { language: fields.get("language")?, line: fields.get("line")? },
        "await_permission" => EventKind::AwaitPermission(serde_json::from_str(text).ok()?),
        "input_request" => EventKind::InputRequest(serde_json::from_str(text).ok()?),
        "login_prompt" => EventKind::LoginPrompt(serde_json::from_str(text).ok()?),
        "events_missed" => EventKind::EventsMissed,
        _ => return None,
    };
    let scope = Scope {
        session_id: fields.get("session_id"),
        turn_id: fields.get("turn_id"),
        agent_id: fields.get("agent_id"),
    };
    Some(Event { seq: fields.get("seq")?, scope, kind })
}

/// `Event` cannot derive `Deserialize`, because serde cannot read an output's raw JSON inside a tagged enum.
struct Fields<'a>(HashMap<String, &'a RawValue>);

impl Fields<'_> {
    fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        json::parse(self.0.get(name)?)
    }
}
