//! Replies, as servers really send them.

use assay_llm::*;
use serde_json::{Value, json};

use crate::server::*;

/// Reads `answer` whole and byte by byte.
async fn check(answer: Answer, text: &str, calls: &[(&str, &str)]) -> Reply {
    let server = Server::new([answer.clone(), Answer { piece: 1, ..answer }]).await;
    let mut replies = Vec::new();
    for (reply, progress) in [server.ask().await, server.ask().await] {
        let reply = reply.unwrap();
        let made: Vec<_> = reply.message.calls.iter().map(|call| (&*call.name, &*call.raw_arguments)).collect();
        assert_eq!((&*reply.message.text, &*shown(&progress), &*made), (text, text, calls));
        let ids: std::collections::HashSet<_> = reply.message.calls.iter().map(|call| &call.wire_id).collect();
        assert!(ids.len() == calls.len() && ids.iter().all(|id| !id.is_empty()), "{ids:?}");
        replies.push(reply);
    }
    assert_eq!(server.bodies().len(), 2, "nothing needed a retry");
    replies.remove(0)
}

#[tokio::test]
async fn prose_comes_without_reasoning() {
    let content = |text: &str| json!({"content": text});
    for (deltas, text) in [
        (vec![json!({"role": "assistant", "content": null}), content("5 µg "), content("😀")], "5 µg 😀"),
        (vec![json!({"reasoning_content": "Hm"}), json!({"reasoning": "Hm", "content": ""}), content("Yes")], "Yes"),
        (vec![content("<thi"), content("nk>Hm</think>\n"), content("\nYes")], "Yes"),
        (vec![content("Try\n```python\n1\n```\n</think>\n"), content("\nYes")], "Yes"),
        (vec![json!({"content": [{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "Yes"}]})], "Yes"),
        (vec![json!({"refusal": "No."})], "No."),
        (vec![content("[DONE]"), content(" data: {\"error\": 1}")], "[DONE] data: {\"error\": 1}"),
        (vec![Value::Null, json!(7), json!({"tool_calls": [null, {}]})], ""),
    ] {
        assert_eq!(check(stream(&deltas), text, &[]).await.stop, Stop::Done);
    }
}

#[tokio::test]
async fn calls_are_assembled_however_they_are_numbered() {
    type Fragment = (Option<u64>, &'static str, &'static str, &'static str);
    let zero = Some(0);
    let one = Some(1);
    let cases: [&[Fragment]; 8] = [
        &[(zero, "a", "f", ""), (one, "b", "f", "{\"n\""), (zero, "", "", "{}"), (one, "", "", ":2}")],
        &[(one, "b", "f", "{\"n\":2}"), (zero, "a", "f", "{}")],
        &[(zero, "a", "f", "{}"), (zero, "b", "f", "{\"n\""), (zero, "", "", ":2}")],
        &[(None, "a", "f", "{"), (None, "b", "f", "{\"n\":2}"), (None, "a", "", "}")],
        &[(None, "", "f", "{}"), (None, "", "f", "{\"n\""), (None, "", "", ":2}")],
        &[(zero, "same", "f", "{}"), (one, "same", "f", "{\"n\":2}")],
        &[(zero, "a", "f", "{"), (zero, "a", "f", "}"), (one, "b", "f", "{\"n\":"), (one, "b", "f", "2}")],
        &[(zero, "a", "f", "{"), (zero, "new each time", "", "}"), (one, "b", "", ""), (one, "", "f", "{\"n\":2}")],
    ];
    for fragments in cases {
        let deltas = fragments.iter().map(|(index, id, name, arguments)| {
            json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
        });
        check(stream(&deltas.collect::<Vec<_>>()), "", &[("f", "{}"), ("f", "{\"n\":2}")]).await;
    }
}

#[tokio::test]
async fn a_call_is_kept_as_sent() {
    let calls = json!([
        {"index": 0, "id": "a", "function": {"name": "f", "arguments": "{\"n\": 1.50, "}, "extra_content": {"s": "x"}},
        {"index": 1, "id": "b", "function": {"name": "g", "arguments": {"n": 2}}},
    ]);
    let reply =
        check(stream(&[json!({"tool_calls": calls})]), "", &[("f", "{\"n\": 1.50, "), ("g", "{\"n\":2}")]).await;
    let kept: Vec<_> = reply.message.calls.iter().map(|call| (&*call.wire_id, call.provider_meta.clone())).collect();
    assert_eq!(kept, [("a", Some(json!({"extra_content": {"s": "x"}}))), ("b", None)]);
}

#[tokio::test]
async fn framing_may_be_loose() {
    let tidy = [delta(json!({"content": "Yes"})), finish("stop")].concat();
    for body in [
        format!("\u{feff}: waiting\n\ndata: {{\"choices\":[]}}\n\nevent: ping\ndata: alive\n\n{tidy}"),
        tidy.replace('\n', "\r\n"),
        tidy.replace('\n', "\r").replace("data: ", "data:"),
        tidy.replace("\n\n", "\n") + "data: [DONE]\n",
        tidy.trim_end().to_owned(),
        format!("{tidy}data: {{\"usa"),
    ] {
        check(raw(200, body), "Yes", &[]).await;
    }
    check(Answer { end: End::Dropped, ..events(&[tidy]) }, "Yes", &[]).await;
    check(Answer { end: End::Hangs, ..says("Yes") }, "Yes", &[]).await;
}

#[tokio::test]
async fn a_server_may_answer_with_plain_json() {
    let call = json!({"function": {"name": "f", "arguments": ""}});
    let message = json!({"content": "Yes", "reasoning_content": "Hm", "tool_calls": [call, call]});
    let body = json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 9, "completion_tokens": 2}});
    let reply = check(raw(200, format!("\u{feff}\n\n  {body:#}")), "Yes", &[("f", ""), ("f", "")]).await;
    assert_eq!(reply.tokens, Some(Tokens { input: 9, cached: 0, output: 2 }));
}

#[tokio::test]
async fn the_stop_and_the_tokens_are_reported() {
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 8}});
    let usage = format!("data: {}\n\n", json!({"choices": [], "usage": usage}));
    for (reasons, stop) in [
        (&["tool_calls"][..], Stop::Done),
        (&["length", "stop"], Stop::Length),
        (&["content_filter"], Stop::Withheld("content_filter".to_owned())),
    ] {
        let reply = check(events(&[reasons.iter().copied().map(finish).collect(), usage.clone()]), "", &[]).await;
        assert_eq!((reply.stop, reply.tokens), (stop, Some(Tokens { input: 9, cached: 8, output: 2 })));
    }
}
