//! Puts a history, whichever providers made it, into a form that every provider accepts.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Concessions;
use crate::{Call, Item, Part, Request, Said};

const NO_IMAGE: &str = "[An image is left out here, because this model cannot take it.]";
const NO_RESULT: &str = "Error: this call was not run.";
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const NAME_CHARS: usize = 64;

/// Which ids of calls a provider takes. Others are replaced, as are those that the history has used before.
#[derive(Clone, Copy)]
pub(super) enum Ids {
    Any,
    /// As a tool's name.
    Plain,
}

/// The items of `request`, where:
/// - each call has a unique id, a valid name, an object for arguments, and one result directly after its message;
/// - calls and results are prose if no tools are offered, since many servers refuse them then;
/// - no message is empty, and a note stands in for each image that cannot be sent.
pub(super) fn tidy(request: &Request, concessions: Concessions, ids: Ids) -> Vec<Item> {
    let mut tidied = Vec::new();
    let mut used = HashSet::new();
    for step in request.items.chunk_by(|_, next| !matches!(next, Item::Assistant(_))) {
        let mut rest: Vec<&Item> = step.iter().collect();
        if let Some(Item::Assistant(said)) = step.first() {
            rest.remove(0);
            if request.tools.is_empty() || said.calls.is_empty() {
                tidied.push(Item::Assistant(as_prose(said)));
            } else {
                let renamed = |call| sendable(call, unique_id(call, ids, concessions, &mut used));
                let calls: Vec<_> = said.calls.iter().map(renamed).collect();
                let results: Vec<_> =
                    said.calls.iter().zip(&calls).map(|(old, new)| result(&mut rest, old, new)).collect();
                tidied.push(Item::Assistant(Said { calls, text: said.text.clone(), native: said.native.clone() }));
                tidied.extend(results);
            }
        }
        tidied.extend(rest.into_iter().filter_map(|item| match item {
            Item::User(parts) => Some(Item::User(user_parts(parts, concessions))),
            Item::ToolResult { name, text, is_error, .. } => {
                Some(Item::User(vec![Part::Text(format!("[Result of {name}]\n{}", labelled(text, *is_error)))]))
            }
            Item::Assistant(_) => None,
        }));
    }
    tidied
}

/// For the wires on which the user must speak first.
pub(super) fn opened_by_user(mut items: Vec<Item>) -> Vec<Item> {
    if !matches!(items.first(), Some(Item::User(_))) {
        items.insert(0, Item::User(vec![Part::Text("(The conversation goes on from earlier.)".to_owned())]));
    }
    items
}

/// The arguments of a call that `tidy` has been over.
pub(super) fn arguments(call: &Call) -> Value {
    serde_json::from_str(&call.raw_arguments).unwrap_or_else(|_| json!({}))
}

fn as_prose(said: &Said) -> Said {
    let calls = said.calls.iter().map(|call| format!("[Called {} with {}]", call.name, or(&call.raw_arguments, "{}")));
    let lines: Vec<_> = Some(said.text.clone()).filter(|text| !text.is_empty()).into_iter().chain(calls).collect();
    Said { text: or(&lines.join("\n"), "(no reply)").to_owned(), calls: Vec::new(), native: said.native.clone() }
}

fn unique_id(call: &Call, ids: Ids, concessions: Concessions, used: &mut HashSet<String>) -> String {
    let given = &call.wire_id;
    let fits = !concessions.short_ids && !given.is_empty() && (matches!(ids, Ids::Any) || *given == plain(given));
    // Nine letters and digits are the only form that Mistral takes.
    let made = (used.len()..).map(|number| format!("c{number:08}"));
    fits.then(|| given.clone()).into_iter().chain(made).find(|id| used.insert(id.clone())).unwrap_or_default()
}

fn sendable(call: &Call, wire_id: String) -> Call {
    // Servers parse old arguments, so one malformed call would make every later request fail.
    let raw = or(&call.raw_arguments, "{}");
    let is_object = serde_json::from_str::<Value>(raw).is_ok_and(|value| value.is_object());
    let raw_arguments = if is_object { raw.to_owned() } else { json!({"malformed_arguments": raw}).to_string() };
    Call { wire_id, name: plain(or(&call.name, "unnamed")), raw_arguments, provider_meta: call.provider_meta.clone() }
}

/// Takes the result of `old` out of `rest`, and addresses it to `new`.
fn result(rest: &mut Vec<&Item>, old: &Call, new: &Call) -> Item {
    let answers = |item: &&Item| matches!(item, Item::ToolResult { wire_id, .. } if *wire_id == old.wire_id);
    let (text, is_error) = match rest.iter().position(answers).map(|at| rest.remove(at)) {
        Some(Item::ToolResult { text, is_error, .. }) => (labelled(text, *is_error), *is_error),
        _ => (NO_RESULT.to_owned(), true),
    };
    Item::ToolResult { wire_id: new.wire_id.clone(), name: new.name.clone(), text, is_error }
}

fn labelled(text: &str, is_error: bool) -> String {
    let label = if is_error && !text.starts_with("Error") { "Error: " } else { "" };
    format!("{label}{}", or(text, "(no output)"))
}

fn user_parts(parts: &[Part], concessions: Concessions) -> Vec<Part> {
    let sendable = |part: &Part| match part {
        Part::Text(text) if text.trim().is_empty() => None,
        Part::Image { media_type, .. } if concessions.no_images || !IMAGE_TYPES.contains(&media_type.as_str()) => {
            Some(Part::Text(NO_IMAGE.to_owned()))
        }
        _ => Some(part.clone()),
    };
    let parts: Vec<_> = parts.iter().filter_map(sendable).collect();
    if parts.is_empty() { vec![Part::Text("(empty)".to_owned())] } else { parts }
}

fn plain(name: &str) -> String {
    name.chars().take(NAME_CHARS).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

fn or<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.trim().is_empty() { otherwise } else { text }
}
