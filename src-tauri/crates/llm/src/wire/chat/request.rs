//! A history, as the body of a Chat Completions request.

use serde_json::{Value, json};

use super::reasoning;
use crate::connection::Target;
use crate::wire::Concessions;
use crate::{Call, Item, Part, Request, Said, ToolSpec};

const NO_IMAGE: &str = "[An image is left out here, because this model's server does not take it.]";

/// Sets no length and no temperature: reasoning models refuse them, and each server knows its model's best.
pub(super) fn body(target: &Target, request: &Request, concessions: Concessions) -> Value {
    let mut body = json!({"model": target.model, "stream": true});
    if !concessions.no_usage {
        body["stream_options"] = json!({"include_usage": true});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    let messages = messages(target, request, concessions);
    body["messages"] = if concessions.alternate { alternating(messages) } else { messages }.into();
    body
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}})
}

/// Where no tools are offered, earlier calls and results become prose: many servers refuse them otherwise.
fn messages(target: &Target, request: &Request, concessions: Concessions) -> Vec<Value> {
    let with_tools = !request.tools.is_empty();
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({"role": "system", "content": request.system}));
    }
    // Results must follow their calls directly, so a figure or a remark that came between them moves behind.
    let mut next_result = messages.len();
    for item in &request.items {
        match item {
            Item::User(parts) => messages.push(json!({"role": "user", "content": content(parts, concessions)})),
            Item::Assistant(said) => {
                messages.push(assistant(target, said, with_tools, concessions));
                next_result = messages.len();
            }
            Item::ToolResult { wire_id, name, text, is_error } => {
                let label = if *is_error && !text.starts_with("Error") { "Error: " } else { "" };
                let text = format!("{label}{}", or(text, "(no output)"));
                let result = if with_tools {
                    json!({"role": "tool", "tool_call_id": wire_id, "content": text})
                } else {
                    json!({"role": "user", "content": format!("[Result of {name}]\n{text}")})
                };
                messages.insert(next_result, result);
                next_result += 1;
            }
        }
    }
    messages
}

/// Plain text unless there is an image, since some servers take no list of parts.
fn content(parts: &[Part], concessions: Concessions) -> Value {
    let words = |part: &Part| match part {
        Part::Text(text) => Some(text.clone()),
        Part::Image { .. } => concessions.no_images.then(|| NO_IMAGE.to_owned()),
    };
    if let Some(texts) = parts.iter().map(words).collect::<Option<Vec<_>>>() {
        return or(&texts.join("\n\n"), "(empty)").into();
    }
    let part = |part: &Part| match part {
        Part::Text(text) => (!text.is_empty()).then(|| json!({"type": "text", "text": text})),
        Part::Image { media_type, base64 } => {
            Some(json!({"type": "image_url", "image_url": {"url": format!("data:{media_type};base64,{base64}")}}))
        }
    };
    parts.iter().filter_map(part).collect()
}

fn assistant(target: &Target, said: &Said, with_tools: bool, concessions: Concessions) -> Value {
    let own = reasoning::made_by(target, said).filter(|_| !concessions.no_reasoning);
    let with_calls = with_tools && !said.calls.is_empty();
    let mut message = json!({"role": "assistant", "content": said.text});
    if with_calls {
        message["tool_calls"] = said.calls.iter().map(|one| call(one, own.is_some())).collect();
    } else {
        let calls =
            said.calls.iter().map(|call| format!("[Called {} with {}]", call.name, or(&call.raw_arguments, "{}")));
        let lines: Vec<_> = Some(said.text.clone()).filter(|text| !text.is_empty()).into_iter().chain(calls).collect();
        message["content"] = or(&lines.join("\n"), "(no reply)").into();
    }
    if !concessions.no_reasoning {
        reasoning::send_back(target.provider, own, with_calls, &mut message);
    }
    message
}

fn call(call: &Call, with_meta: bool) -> Value {
    // Local servers parse old arguments, so one malformed call would make every later request fail.
    let raw = or(&call.raw_arguments, "{}");
    let is_object = serde_json::from_str::<Value>(raw).is_ok_and(|value| value.is_object());
    let arguments = if is_object { raw.to_owned() } else { json!({"malformed_arguments": raw}).to_string() };
    let function = json!({"name": or(&call.name, "unnamed"), "arguments": arguments});
    let mut sent = json!({"id": call.wire_id, "type": "function", "function": function});
    let meta = call.provider_meta.as_ref().filter(|_| with_meta).and_then(Value::as_object);
    for (field, value) in meta.into_iter().flatten() {
        sent[field] = value.clone();
    }
    sent
}

/// Joins neighbours of one role, for chat templates that insist on taking turns.
fn alternating(messages: Vec<Value>) -> Vec<Value> {
    let parts = |content: Value| match content {
        Value::Array(parts) => parts,
        text => vec![json!({"type": "text", "text": text})],
    };
    let mut joined: Vec<Value> = Vec::new();
    for mut message in messages {
        if message["role"] == "system" {
            message["role"] = "user".into();
        }
        match joined.last_mut() {
            Some(last) if last["role"] == message["role"] && last["role"] != "tool" => {
                message["content"] = match (last["content"].take(), message["content"].take()) {
                    (Value::String(first), Value::String(second)) => format!("{first}\n\n{second}").into(),
                    (first, second) => [parts(first), parts(second)].concat().into(),
                };
                *last = message;
            }
            _ => joined.push(message),
        }
    }
    joined
}

/// Several servers refuse empty content.
fn or<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.trim().is_empty() { otherwise } else { text }
}
