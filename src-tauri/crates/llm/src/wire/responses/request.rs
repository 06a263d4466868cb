//! Encodes a conversation as the body of a Responses request.

use serde_json::{Value, json};

use super::LAYOUT;
use crate::connection::Target;
use crate::wire::Fallbacks;
use crate::wire::history::{self, IdFormat};
use crate::wire::parse::text;
use crate::{AssistantMessage, Call, Item, Part, Request, ToolSpec};

pub(super) fn body(target: &Target, request: &Request, fallbacks: Fallbacks) -> Value {
    // Without `"store": false`, OpenAI would keep the conversation for a month.
    let mut body = json!({"model": target.model, "stream": true, "store": false});
    if !fallbacks.no_reasoning {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if !request.system.is_empty() {
        body["instructions"] = request.system.as_str().into();
    }
    let input = history::normalize(request, fallbacks, IdFormat::Plain).into_iter().flat_map(|item| match item {
        Item::User(parts) => vec![json!({"role": "user", "content": parts.iter().map(part).collect::<Value>()})],
        Item::Assistant(assistant_message) => match LAYOUT.reusable_blocks(target, &assistant_message, fallbacks) {
            Some(items) => with_native(items, &assistant_message),
            None => without_native(&assistant_message),
        },
        Item::ToolResult { wire_id, text, .. } => {
            vec![json!({"type": "function_call_output", "call_id": wire_id, "output": text})]
        }
    });
    body["input"] = input.collect();
    body
}

/// Strict mode would make every optional argument a required one.
fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({"type": "input_text", "text": text}),
        Part::Image { media_type, base64 } => {
            json!({"type": "input_image", "image_url": format!("data:{media_type};base64,{base64}"), "detail": "auto"})
        }
    }
}

fn without_native(assistant_message: &AssistantMessage) -> Vec<Value> {
    let message = (!assistant_message.text.trim().is_empty())
        .then(|| json!({"role": "assistant", "content": assistant_message.text}));
    message
        .into_iter()
        .chain(assistant_message.calls.iter().map(|call| with_call(json!({"type": "function_call"}), call)))
        .collect()
}

fn with_native(items: &[Value], assistant_message: &AssistantMessage) -> Vec<Value> {
    // The API refuses a reasoning item that has no content or is the last item. It also refuses an item's id without
    // that item's reasoning, so the ids are dropped along with the reasoning.
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    let lacks_content = |item: &Value| is_reasoning(item) && text(&item["encrypted_content"]).is_none();
    let keeps_reasoning = !items.iter().any(lacks_content) && !items.last().is_some_and(is_reasoning);
    let mut calls = assistant_message.calls.iter();
    let replay = |item: &Value| {
        let mut item = item.clone();
        if !keeps_reasoning && let Some(fields) = item.as_object_mut() {
            fields.shift_remove("id");
        }
        if (LAYOUT.is_call)(&item)
            && let Some(call) = calls.next()
        {
            return with_call(item, call);
        }
        item
    };
    items.iter().filter(|item| keeps_reasoning || !is_reasoning(item)).map(replay).collect()
}

fn with_call(mut item: Value, call: &Call) -> Value {
    item["call_id"] = call.wire_id.as_str().into();
    item["name"] = call.name.as_str().into();
    item["arguments"] = call.raw_arguments.as_str().into();
    item
}
