//! Any history is a valid request on any wire, and a longer one only appends.

use std::collections::HashSet;

use assay_llm::*;
use assay_protocol::Provider::{self, *};
use fastrand::Rng;
use serde_json::Value;

use crate::scripts::*;
use crate::server::*;

/// Adds a user's message, or a reply with what follows it.
async fn grow(rng: &mut Rng, request: &mut Request) {
    let mut pick = |among: &[&str]| among[rng.usize(..among.len())].to_owned();
    match &*pick(&["user", "figure", "model", "odd", "odd"]) {
        "user" => request.items.push(user(&pick(&["Go", "", " \n"]))),
        "figure" => request.items.push(figure()),
        "model" => step(WIRES[rng.usize(..WIRES.len())], request).await,
        _ => {
            let call = |_| Call {
                wire_id: pick(&["a", "c00000001", "functions.glob:0", "", &"long".repeat(30)]),
                name: pick(&["glob", "", "no such.tool"]),
                raw_arguments: pick(&["", "{}", "[1]", "{oops"]),
                provider_meta: None,
            };
            let mut calls: Vec<_> = (0..3).map(call).collect();
            calls.truncate(rng.usize(..=3));
            let mut after: Vec<_> = calls.iter().map(|call| result(&call.wire_id, "", true)).collect();
            after.extend([figure(), result("stray", "x", false)]);
            rng.shuffle(&mut after);
            after.truncate(rng.usize(..=5));
            request.items.push(Item::Assistant(AssistantMessage {
                text: " ".repeat(rng.usize(..2)),
                calls,
                native: None,
            }));
            request.items.extend(after);
        }
    }
}

#[derive(Debug)]
enum Piece<'a> {
    Words(&'a str),
    Call { id: &'a Value, name: &'a Value, arguments: Value },
    Result(&'a Value),
    Other,
}

/// The conversation in a body, in its order. Gemini pairs calls and results by name.
fn pieces<'a>(body: &'a Value) -> Vec<Piece<'a>> {
    let list = |value: &'a Value| value.as_array().into_iter().flatten();
    let parsed = |text: &Value| serde_json::from_str(text.as_str().unwrap()).unwrap();
    let piece = |one: &'a Value| match one["type"].as_str() {
        Some("function") => Piece::Call {
            id: &one["id"],
            name: &one["function"]["name"],
            arguments: parsed(&one["function"]["arguments"]),
        },
        Some("function_call") => {
            Piece::Call { id: &one["call_id"], name: &one["name"], arguments: parsed(&one["arguments"]) }
        }
        Some("tool_use") => Piece::Call { id: &one["id"], name: &one["name"], arguments: one["input"].clone() },
        Some("function_call_output") => Piece::Result(&one["call_id"]),
        Some("tool_result") => Piece::Result(&one["tool_use_id"]),
        _ if one["role"] == "tool" => Piece::Result(&one["tool_call_id"]),
        _ if one["functionResponse"].is_object() => Piece::Result(&one["functionResponse"]["name"]),
        _ if one["functionCall"].is_object() => {
            let call = &one["functionCall"];
            Piece::Call { id: &call["name"], name: &call["name"], arguments: call["args"].clone() }
        }
        _ => one["text"].as_str().or(one["content"].as_str()).map_or(Piece::Other, Piece::Words),
    };
    let messages = ["messages", "input", "contents"].into_iter().flat_map(|field| list(&body[field]));
    let inside = |message: &'a Value| {
        let parts = ["content", "parts", "tool_calls"].into_iter().find(|field| message[field].is_array());
        parts.map_or_else(|| vec![piece(message)], |field| list(&message[field]).map(piece).collect())
    };
    messages.flat_map(inside).collect()
}

fn assert_valid(provider: Provider, body: &Value) {
    let is_plain = |name: &Value| {
        let name = name.as_str().unwrap();
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    let mut waiting = Vec::new();
    let mut used = HashSet::new();
    for piece in pieces(body) {
        match piece {
            Piece::Call { id, name, arguments } => {
                assert!(body["tools"].is_array() && is_plain(name) && arguments.is_object(), "{body}");
                assert!(provider == Gemini || used.insert(id.to_string()), "{body}");
                assert!(provider == Ark || is_plain(id), "{body}");
                waiting.push(id);
            }
            Piece::Result(id) => assert_eq!(id, waiting.remove(0), "{body}"),
            Piece::Words(words) => assert!(waiting.is_empty() && !words.trim().is_empty(), "{body}"),
            Piece::Other => assert!(waiting.is_empty(), "{body}"),
        }
    }
    assert!(waiting.is_empty(), "{body}");
    if provider == Anthropic {
        let mut roles = body["messages"].as_array().unwrap().iter().zip(["user", "assistant"].into_iter().cycle());
        assert!(roles.all(|(message, role)| message["role"] == role && message["content"][0].is_object()), "{body}");
    }
    assert!(provider != Gemini || body["contents"][0]["role"] == "user", "{body}");
}

#[tokio::test]
async fn mixed_and_damaged_histories_are_valid_and_only_append() {
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut request = request(vec![]);
        request.tools.truncate(usize::from(seed % 4 != 0));
        let mut before = WIRES.map(|_| String::new());
        for _ in 0..8 {
            grow(&mut rng, &mut request).await;
            for (provider, before) in WIRES.into_iter().zip(&mut before) {
                let now = sent(provider, &request).await;
                assert_valid(provider, &serde_json::from_str(&now).unwrap());
                assert!(now.starts_with(before.trim_end_matches([']', '}'])), "{before}\n{now}");
                *before = now;
            }
        }
    }
}
