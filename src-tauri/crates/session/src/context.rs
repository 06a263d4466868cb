//! The model's context as a view of the ledger, and a reply as a row of it.

use std::collections::HashMap;

use assay_agent::Conversation;
use assay_llm::{AssistantMessage, Call, Item, Part, Reply};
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
        calls: reply.message.calls.iter().map(call).collect(),
        native: reply.message.native.as_ref().map(|native| json!(native)),
        tokens: reply.tokens,
        ..NewMessage::from(Speaker::Assistant, &reply.message.text)
    }
}

pub fn of(messages: Vec<StoredMessage>) -> Conversation {
    let summarised_at =
        messages.first().filter(|first| first.speaker == Speaker::Summary).map(|it| it.message.created_at);
    let mut context = Conversation { starts_with_summary: summarised_at.is_some(), ..Conversation::default() };
    let mut calls = HashMap::new();
    // The turn of the last item while more can join it, and how many of its last parts are the user's own words.
    let (mut open_turn, mut spoken) = (None, 0);
    for StoredMessage { message, speaker, native, tokens, images, key } in messages {
        let Conversation { items, keys, counted, .. } = &mut context;
        match speaker {
            Speaker::User | Speaker::Note | Speaker::Summary => {
                // Within a turn, these are all stored before any is sent, so joining them changes no earlier request.
                if open_turn.as_ref() != Some(&message.turn_id) {
                    items.push(Item::User(Vec::new()));
                    spoken = 0;
                }
                open_turn = (speaker != Speaker::Summary).then_some(message.turn_id);
                if let Some(Item::User(parts)) = items.last_mut() {
                    // The user's words go last, where small models attend to them.
                    let at = parts.len() - if speaker == Speaker::User { 0 } else { spoken };
                    let images =
                        images.into_iter().map(|it| Part::Image { media_type: it.media_type, base64: it.base64 });
                    parts.splice(at..at, [Part::Text(message.content)].into_iter().chain(images));
                }
                spoken += usize::from(speaker == Speaker::User);
            }
            Speaker::Assistant => {
                open_turn = None;
                if let Some(tokens) = tokens.filter(|_| summarised_at < Some(message.created_at)) {
                    *counted = Some((items.len(), tokens.input.saturating_add(message.content.len() as u64 / 3)));
                }
                let mut said = AssistantMessage {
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
                if said.text.trim().is_empty() && said.calls.is_empty() {
                    // Providers refuse an empty message.
                    said = AssistantMessage { text: "(no reply)".to_owned(), ..AssistantMessage::default() };
                }
                items.push(Item::Assistant(said));
            }
            Speaker::Tool => {
                open_turn = None;
                if let Some((wire_id, name)) = message.call_id.and_then(|id| calls.remove(&id)) {
                    items.push(Item::ToolResult { wire_id, name, text: message.content, is_error: message.is_error });
                }
            }
        }
        keys.resize(items.len(), key);
        keys.last_mut().into_iter().for_each(|last| *last = key);
    }
    context.ends_with_user = open_turn.is_some() && spoken > 0;
    context
}
