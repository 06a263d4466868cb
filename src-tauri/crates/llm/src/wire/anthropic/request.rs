//! A history, as the body of a Messages request.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{LAYOUT, PREFIX};
use crate::connection::Target;
use crate::wire::Concessions;
use crate::wire::history::{self, Ids};
use crate::{Call, Item, Part, Request, Said, ToolSpec};

/// The wire demands a length. A model that cannot give this much names its own limit.
const LONGEST_REPLY: u64 = 32_000;

/// The body, and the digest of the conversation in it.
pub(super) fn body(target: &Target, request: &Request, concessions: Concessions) -> (Value, String) {
    let max_tokens = concessions.longest_reply.unwrap_or(LONGEST_REPLY);
    let mut body = json!({"model": target.model, "stream": true, "max_tokens": max_tokens});
    let mut system = json!({"type": "text", "text": request.system});
    if !concessions.no_cache_marks {
        // The first mark follows the end of the conversation. The second still hits after a summary, and for children.
        body["cache_control"] = json!({"type": "ephemeral"});
        system["cache_control"] = json!({"type": "ephemeral"});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if !request.system.trim().is_empty() {
        body["system"] = json!([system]);
    }

    let mut so_far = Sha256::new_with_prefix(json!([body["tools"], request.system]).to_string());
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for item in history::opened_by_user(history::tidy(request, concessions, Ids::Plain)) {
        let (role, blocks) = match item {
            Item::User(parts) => ("user", parts.iter().map(part).collect()),
            Item::Assistant(said) => ("assistant", assistant(target, &said, concessions, &digest(&so_far))),
            Item::ToolResult { wire_id, text, is_error, .. } => (
                "user",
                vec![json!({"type": "tool_result", "tool_use_id": wire_id, "content": text, "is_error": is_error})],
            ),
        };
        blocks.iter().for_each(|block| so_far.update(block.to_string()));
        match messages.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks),
            _ => messages.push((role, blocks)),
        }
    }
    body["messages"] = messages.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    (body, digest(&so_far))
}

fn digest(so_far: &Sha256) -> String {
    so_far.clone().finalize().iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"name": name, "description": description, "input_schema": parameters})
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { media_type, base64 } => {
            json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": base64}})
        }
    }
}

/// A signature covers all that came before its block, so thinking is left out once any of that has changed.
fn assistant(target: &Target, said: &Said, concessions: Concessions, prefix: &str) -> Vec<Value> {
    let same_prefix = said.native.as_ref().is_some_and(|native| native.blocks[PREFIX] == prefix);
    let mut calls = said.calls.iter().map(call);
    let mut blocks: Vec<Value> = match LAYOUT.kept(target, said, concessions).filter(|_| same_prefix) {
        Some(kept) => kept
            .iter()
            .filter_map(|block| if (LAYOUT.is_call)(block) { calls.next() } else { Some(block.clone()) })
            .collect(),
        None => std::iter::once(json!({"type": "text", "text": said.text})).chain(calls).collect(),
    };
    let is_blank = |field: &Value| field.as_str().is_none_or(|text| text.trim().is_empty());
    blocks.retain(|block| match block["type"].as_str() {
        Some("text") => !is_blank(&block["text"]),
        Some("thinking") => !is_blank(&block["signature"]),
        _ => true,
    });
    blocks
}

fn call(call: &Call) -> Value {
    json!({"type": "tool_use", "id": call.wire_id, "name": call.name, "input": history::arguments(call)})
}
