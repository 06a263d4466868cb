//! Encodes a conversation as the body of a generateContent request.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{LAYOUT, SIGNATURE};
use crate::connection::Target;
use crate::wire::Fallbacks;
use crate::wire::history::{self, IdFormat};
use crate::{AssistantMessage, Call, Item, Part, Request, ToolSpec};

/// Gemini refuses a call without a signature, but accepts this placeholder for a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

/// Tool results have the user's role, but need a content of their own with exactly one part for each call.
#[derive(PartialEq)]
enum Speaker {
    User,
    Model,
    Tools,
}

pub(super) fn body(target: &Target, request: &Request, fallbacks: Fallbacks) -> Value {
    let mut body = json!({});
    if !request.tools.is_empty() {
        body["tools"] = json!([{"functionDeclarations": request.tools.iter().map(tool).collect::<Value>()}]);
    }
    if !request.system.trim().is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": request.system}]});
    }
    let mut contents: Vec<(Speaker, Vec<Value>)> = Vec::new();
    // A result includes its call's id only if Gemini gave the call that id.
    let mut given_ids: HashMap<String, Value> = HashMap::new();
    for item in history::start_with_user(history::normalize(request, fallbacks, IdFormat::Any)) {
        let (speaker, parts) = match item {
            Item::User(parts) => (Speaker::User, parts.iter().map(part).collect()),
            Item::Assistant(assistant_message) => {
                let parts = LAYOUT
                    .reusable_blocks(target, &assistant_message, fallbacks)
                    .map_or_else(|| without_native(&assistant_message), |kept| with_native(kept, &assistant_message));
                let ids = parts.iter().filter_map(|part| part.get("functionCall")).map(|call| call["id"].clone());
                given_ids = assistant_message.calls.into_iter().map(|call| call.wire_id).zip(ids).collect();
                (Speaker::Model, parts)
            }
            Item::ToolResult { wire_id, name, text, is_error } => {
                let field = if is_error { "error" } else { "output" };
                let mut result = json!({"name": name, "response": {field: text}});
                if let Some(id) = given_ids.remove(&wire_id).filter(Value::is_string) {
                    result["id"] = id;
                }
                (Speaker::Tools, vec![json!({"functionResponse": result})])
            }
        };
        match contents.last_mut() {
            Some((last, so_far)) if *last == speaker => so_far.extend(parts),
            _ => contents.push((speaker, parts)),
        }
    }
    let role = |speaker: Speaker| if speaker == Speaker::Model { "model" } else { "user" };
    body["contents"] =
        contents.into_iter().map(|(speaker, parts)| json!({"role": role(speaker), "parts": parts})).collect();
    body
}

/// Uses `parametersJsonSchema`, because `parameters` supports neither `additionalProperties` nor lists of types.
fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    let mut schema = parameters.clone();
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove("$schema");
    }
    json!({"name": name, "description": description, "parametersJsonSchema": schema})
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({"text": text}),
        Part::Image { media_type, base64 } => json!({"inlineData": {"mimeType": media_type, "data": base64}}),
    }
}

fn without_native(assistant_message: &AssistantMessage) -> Vec<Value> {
    let words = (!assistant_message.text.trim().is_empty()).then(|| json!({"text": assistant_message.text}));
    let mut calls: Vec<_> = assistant_message.calls.iter().map(|call| with_call(json!({}), call)).collect();
    if let Some(first) = calls.first_mut() {
        first[SIGNATURE] = UNSIGNED.into();
    }
    words.into_iter().chain(calls).collect()
}

fn with_native(parts: &[Value], assistant_message: &AssistantMessage) -> Vec<Value> {
    let mut calls = assistant_message.calls.iter();
    let replay = |part: &Value| {
        if (LAYOUT.is_call)(part) { calls.next().map(|call| with_call(part.clone(), call)) } else { Some(part.clone()) }
    };
    parts.iter().filter_map(replay).collect()
}

fn with_call(mut part: Value, call: &Call) -> Value {
    part["functionCall"]["name"] = call.name.as_str().into();
    part["functionCall"]["args"] = history::arguments(call);
    part
}
