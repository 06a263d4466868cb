//! What the wires have in common when they read a server's JSON.

use std::collections::HashSet;

use serde_json::Value;

use crate::connection::Target;
use crate::error::Failure;
use crate::limits::CALLS;
use crate::sse::Event;
use crate::{Call, ErrorKind, refusal};

/// Servers use null, absence and `""` alike.
pub(super) fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The objects in an event. Some servers leave out the blank line between events, so that several arrive as one.
pub(super) fn objects(target: &Target, event: &Event) -> Result<Vec<Value>, Failure> {
    let data = event.data.trim();
    if event.name == "error" {
        return Err(refusal::explain(target, None, data));
    }
    if !data.starts_with('{') {
        return Ok(Vec::new());
    }
    let values = serde_json::Deserializer::from_str(data.trim_end_matches("[DONE]")).into_iter::<Value>();
    values.collect::<Result<_, _>>().map_err(|_| garbled())
}

/// Skipping the part could drop a line from the middle of a cell.
pub(super) fn garbled() -> Failure {
    Failure::passing("A part of the model's reply was garbled")
}

/// Fails if `part` of a response that began well reports an error.
pub(super) fn check(target: &Target, part: &Value) -> Result<(), Failure> {
    let is_error = part["object"] == "error" || part["type"] == "error";
    if is_error || part["error"].is_object() || text(&part["error"]).is_some() {
        return Err(refusal::explain(target, None, &part.to_string()));
    }
    Ok(())
}

pub(super) fn call(id: &Value, name: &Value, arguments: &Value) -> Call {
    let owned = |value| text(value).unwrap_or_default().to_owned();
    let raw_arguments =
        if arguments.is_string() || arguments.is_null() { owned(arguments) } else { arguments.to_string() };
    Call { wire_id: owned(id), name: owned(name), raw_arguments, provider_meta: None }
}

/// The calls of one reply, each with an id of its own.
pub(super) fn distinct(calls: impl IntoIterator<Item = Call>) -> Result<Vec<Call>, Failure> {
    let (mut calls, mut seen) = (Vec::from_iter(calls), HashSet::new());
    if calls.len() > CALLS {
        return Err(too_many_calls());
    }
    for call in &mut calls {
        if call.wire_id.is_empty() || !seen.insert(call.wire_id.clone()) {
            call.wire_id = format!("call_{:016x}", fastrand::u64(..));
        }
    }
    Ok(calls)
}

pub(super) fn too_many_calls() -> Failure {
    let cause = format!("The model made more than {CALLS} tool calls in one reply");
    Failure::new(ErrorKind::Rejected, cause, "Ask for less at once, or choose another model.")
}

/// The models in a list of OpenAI's form.
pub(super) fn listed_ids(target: &Target, page: &Value) -> Result<Vec<String>, Failure> {
    check(target, page)?;
    match page.get("data").unwrap_or(page) {
        Value::Array(models) => Ok(models.iter().filter_map(|model| text(&model["id"])).map(str::to_owned).collect()),
        // Ollama, before any model is installed.
        Value::Null => Ok(Vec::new()),
        _ => Err(Failure::not_a_model(page.to_string().as_bytes())),
    }
}
