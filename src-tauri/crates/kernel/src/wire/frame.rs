//! The frames that a worker sends.

use std::path::PathBuf;

use assay_protocol::{Bundle, Environment, Output};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Frame {
    Ready(Box<Ready>),
    Started,
    Output {
        output: Output,
        display_id: Option<String>,
    },
    Update {
        display_id: String,
        data: Bundle,
        #[serde(default)]
        metadata: Bundle,
    },
    Clear {
        #[serde(default)]
        wait: bool,
    },
    Host {
        id: u64,
        tool: String,
        #[serde(default)]
        args: Vec<Value>,
        #[serde(default)]
        kwargs: Map<String, Value>,
    },
    Input {
        id: u64,
        prompt: String,
        #[serde(default)]
        password: bool,
    },
    Done(Done),
    Reply {
        id: u64,
        #[serde(default)]
        result: Value,
        error: Option<String>,
    },
    #[serde(skip)]
    UnreadableOutput(String),
    #[serde(skip)]
    UnreadableCall {
        id: u64,
        why: String,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Deserialize)]
pub struct Ready {
    pub environment: Environment,
    #[serde(default)]
    pub libraries: Vec<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Done {
    pub status: Status,
    pub error: Option<String>,
    pub missing_package: Option<String>,
    pub cpu_ms: Option<f64>,
    /// R has no integer this large.
    pub peak_memory_bytes: Option<f64>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    Error,
    Interrupted,
}

/// What can be read of a frame however deeply the rest is nested.
#[derive(Deserialize)]
struct Envelope {
    r#type: String,
    id: Option<u64>,
}

impl Frame {
    /// A cell's values can be too deep or too large for JSON readers. That costs the value, not the kernel.
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        let error = match serde_json::from_slice(line) {
            Ok(frame) => return Ok(frame),
            Err(error) => error,
        };
        let why = |what| format!("Assay could not read {what}: {error}. Values can be nested at most 120 deep.");
        let envelope = serde_json::from_slice::<Envelope>(line).ok();
        match envelope.as_ref().map(|envelope| (envelope.r#type.as_str(), envelope.id)) {
            Some(("output" | "update", _)) => Ok(Self::UnreadableOutput(why("an output"))),
            Some(("host" | "input", Some(id))) => Ok(Self::UnreadableCall { id, why: why("this call") }),
            Some(("reply", Some(id))) => Ok(Self::Reply { id, result: Value::Null, error: Some(why("the reply")) }),
            _ => Err(format!("it sent a message that Assay could not read ({error})")),
        }
    }

    /// Whether a marker on each stream goes with it.
    pub fn is_ordered(&self) -> bool {
        !matches!(self, Self::Ready(_) | Self::Started | Self::Reply { .. } | Self::Unknown)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_call_keeps_its_id_however_deep_its_values(id: u64, text: String, depth in 0..300usize) {
            let nested = format!("{}{}{}", "[".repeat(depth), json!(text), "]".repeat(depth));
            let line = format!(r#"{{"args": [{nested}], "type": "host", "tool": {}, "id": {id}}}"#, json!(text));
            match Frame::parse(line.as_bytes()) {
                Ok(Frame::Host { id: read, tool, args, .. }) => {
                    prop_assert_eq!((read, tool, args[0].to_string()), (id, text, nested));
                }
                Ok(Frame::UnreadableCall { id: read, .. }) => prop_assert!(read == id && depth > 120),
                other => prop_assert!(false, "{other:?}"),
            }
        }

        #[test]
        fn a_frame_that_is_cut_short_is_never_taken_for_a_whole_one(text: String, cut: Index) {
            let line = json!({"type": "done", "status": "error", "error": text}).to_string().into_bytes();
            let is_whole = matches!(Frame::parse(&line), Ok(Frame::Done(done)) if done.error == Some(text));
            prop_assert!(is_whole && Frame::parse(&line[..cut.index(line.len())]).is_err());
        }
    }
}
