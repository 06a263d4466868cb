//! The model's context as a view of the ledger, and a reply as a row of it.

use std::collections::HashMap;

use assay_llm::{Call, Item, Part, Reply, Said};
use assay_store::{NewCall, NewMessage, Speaker, StoredMessage};
use serde_json::json;

pub fn message(reply: &Reply) -> NewMessage {
    let call = |call: &Call| NewCall {
        wire_id: call.wire_id.clone(),
        name: call.name.clone(),
        raw_arguments: call.raw_arguments.clone(),
        provider_meta: call.provider_meta.clone(),
    };
    NewMessage {
        calls: reply.said.calls.iter().map(call).collect(),
        native: reply.said.native.as_ref().map(|native| json!(native)),
        tokens: reply.tokens.map(|tokens| json!(tokens)),
        ..NewMessage::from(Speaker::Assistant, &reply.said.text)
    }
}

pub fn items(messages: Vec<StoredMessage>) -> Vec<Item> {
    let mut items = Vec::new();
    let mut calls = HashMap::new();
    let mut last_turn = String::new();
    for StoredMessage { message, speaker, native } in messages {
        match (speaker, items.last_mut()) {
            // Within a turn, these are all stored before any is sent, so joining them changes no earlier request.
            (Speaker::User | Speaker::Note, Some(Item::User(parts))) if message.turn_id == last_turn => {
                parts.push(Part::Text(message.content));
            }
            (Speaker::User | Speaker::Note, _) => items.push(Item::User(vec![Part::Text(message.content)])),
            (Speaker::Assistant, _) if message.content.trim().is_empty() && message.tool_calls.is_empty() => {
                // Providers refuse an empty message.
                items.push(Item::Assistant(Said { text: "(no reply)".to_owned(), ..Said::default() }));
            }
            (Speaker::Assistant, _) => {
                let mut said = Said {
                    text: message.content,
                    calls: Vec::new(),
                    native: native.and_then(|native| serde_json::from_value(native).ok()),
                };
                for call in message.tool_calls {
                    calls.insert(call.id, (call.wire_id.clone(), call.name.clone()));
                    said.calls.push(Call {
                        wire_id: call.wire_id,
                        name: call.name,
                        raw_arguments: call.raw_arguments,
                        provider_meta: call.provider_meta,
                    });
                }
                items.push(Item::Assistant(said));
            }
            (Speaker::Tool, _) => {
                if let Some((wire_id, name)) = message.call_id.and_then(|id| calls.remove(&id)) {
                    items.push(Item::ToolResult { wire_id, name, text: message.content, is_error: message.is_error });
                }
            }
        }
        last_turn = message.turn_id;
    }
    items
}
