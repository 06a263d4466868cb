//! Streams in the form of each wire.

use assay_llm::*;
use assay_protocol::Provider::{self, *};
use serde_json::{Value, json};

use crate::server::*;

pub const WIRES: [Provider; 4] = [Ark, Openai, Anthropic, Gemini];

pub fn sse(data: &[Value]) -> Answer {
    events(&data.iter().map(|data| format!("data: {data}\r\n\r\n")).collect::<Vec<_>>())
}

pub fn gemini_chunk(parts: Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}}]})
}

/// The events of a reply that reasons under the signature "sealed", says "Größe 1" and calls `glob` twice. It ends for
/// `reason`, in the wire's own words, with 100 tokens in, 60 of them cached, and 7 out.
pub fn working(provider: Provider, reason: &str) -> Vec<Value> {
    match provider {
        Openai => {
            let done = |index, item| json!({"type": "response.output_item.done", "output_index": index, "item": item});
            let words = |delta| json!({"type": "response.output_text.delta", "output_index": 1, "delta": delta});
            let call = |id, arguments| json!({"type": "function_call", "id": "fc", "call_id": id, "name": "glob", "arguments": arguments});
            let content = json!([{"type": "output_text", "text": "Größe 1"}]);
            let usage = json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 7});
            let status = if reason == "completed" { "response.completed" } else { "response.incomplete" };
            vec![
                json!({"type": "response.reasoning_summary_text.delta", "output_index": 0, "delta": "Hm"}),
                done(0, json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"})),
                words("Größe"),
                words(" 1"),
                done(1, json!({"type": "message", "role": "assistant", "phase": "commentary", "content": content})),
                done(3, call("b", "")),
                done(2, call("a", "{\"n\":1}")),
                json!({"type": status, "response": {"incomplete_details": {"reason": reason}, "usage": usage}}),
            ]
        }
        Anthropic => {
            let open = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
            let add = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
            let call = |id| json!({"type": "tool_use", "id": id, "name": "glob", "input": {}});
            let usage = json!({"input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 1});
            vec![
                json!({"type": "message_start", "message": {"usage": usage}}),
                open(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
                add(0, json!({"thinking": "Hm"})),
                add(0, json!({"signature": "sealed"})),
                open(1, json!({"type": "text", "text": ""})),
                add(1, json!({"text": "Größe"})),
                add(1, json!({"text": " 1"})),
                open(2, call("a")),
                add(2, json!({"partial_json": "{\"n\""})),
                add(2, json!({"partial_json": ":1}"})),
                open(3, call("b")),
                json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}),
            ]
        }
        Gemini => {
            let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 3, "thoughtsTokenCount": 4});
            let first =
                json!({"functionCall": {"name": "glob", "args": {"n": 1}, "id": "a"}, "thoughtSignature": "sealed"});
            vec![
                gemini_chunk(json!([{"text": "Hm", "thought": true}, {"text": "Größe"}])),
                gemini_chunk(json!([{"text": " 1"}, first])),
                gemini_chunk(json!([{"functionCall": {"name": "glob"}}, {"text": ""}])),
                json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage}),
            ]
        }
        _ => {
            let chunk = |delta| json!({"choices": [{"delta": delta}]});
            let call = |index, id, arguments| json!({"index": index, "id": id, "function": {"name": "glob", "arguments": arguments}});
            let usage = json!({"prompt_tokens": 100, "prompt_cache_hit_tokens": 60, "completion_tokens": 7});
            vec![
                chunk(json!({"reasoning_content": "sealed"})),
                chunk(json!({"content": "Größe 1"})),
                chunk(json!({"tool_calls": [call(0, "a", "{\"n\":1}"), call(1, "b", "")]})),
                json!({"choices": [{"finish_reason": reason}], "usage": usage}),
            ]
        }
    }
}

pub fn whole(provider: Provider) -> Vec<Value> {
    let reason = match provider {
        Openai => "completed",
        Anthropic => "tool_use",
        Gemini => "STOP",
        _ => "tool_calls",
    };
    working(provider, reason)
}

/// Adds the reply of `provider`, and the results of its calls.
pub async fn step(provider: Provider, request: &mut Request) {
    let message =
        Server::new([sse(&whole(provider))]).await.client(provider).complete(request, &|_| {}).await.unwrap().message;
    let results: Vec<_> = message.calls.iter().map(|call| result(&call.wire_id, "x", false)).collect();
    request.items.push(Item::Assistant(message));
    request.items.extend(results);
}

pub async fn sent(provider: Provider, request: &Request) -> String {
    let server = Server::new([sse(&whole(provider))]).await;
    server.client(provider).complete(request, &|_| {}).await.unwrap();
    server.heard.lock().remove(0).1
}

pub async fn body(provider: Provider, request: &Request) -> Value {
    serde_json::from_str(&sent(provider, request).await).unwrap()
}
