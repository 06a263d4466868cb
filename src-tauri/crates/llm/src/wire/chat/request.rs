//! A history, as the body of a Chat Completions request.

use serde_json::{Value, json};

use super::reasoning;
use crate::connection::Target;
use crate::wire::Concessions;
use crate::wire::history::{self, Ids};
use crate::{Call, Item, Part, Request, Said, ToolSpec};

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

pub(in crate::wire) fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}})
}

fn messages(target: &Target, request: &Request, concessions: Concessions) -> Vec<Value> {
    let system = (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
    let items = history::tidy(request, concessions, Ids::Any).into_iter().map(|item| match item {
        Item::User(parts) => json!({"role": "user", "content": content(&parts)}),
        Item::Assistant(said) => assistant(target, &said, concessions),
        Item::ToolResult { wire_id, text, .. } => json!({"role": "tool", "tool_call_id": wire_id, "content": text}),
    });
    system.into_iter().chain(items).collect()
}

/// Plain text unless there is an image, since some servers take no list of parts.
fn content(parts: &[Part]) -> Value {
    let words = parts.iter().map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None });
    if let Some(texts) = words.collect::<Option<Vec<_>>>() {
        return texts.join("\n\n").into();
    }
    let part = |part: &Part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { media_type, base64 } => {
            json!({"type": "image_url", "image_url": {"url": format!("data:{media_type};base64,{base64}")}})
        }
    };
    parts.iter().map(part).collect()
}

fn assistant(target: &Target, said: &Said, concessions: Concessions) -> Value {
    let own = reasoning::made_by(target, said).filter(|_| !concessions.no_reasoning);
    let with_calls = !said.calls.is_empty();
    let mut message = json!({"role": "assistant", "content": said.text});
    if with_calls {
        message["tool_calls"] = said.calls.iter().map(|one| call(one, own.is_some())).collect();
    }
    if !concessions.no_reasoning {
        reasoning::send_back(target.provider, own, with_calls, &mut message);
    }
    message
}

fn call(call: &Call, with_meta: bool) -> Value {
    let function = json!({"name": call.name, "arguments": call.raw_arguments});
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
