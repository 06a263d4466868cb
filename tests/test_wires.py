"""Each wire from outside, and a change of provider between turns."""

import json
from itertools import permutations

import pytest

from harness.fakes import Raw

ARGUMENTS = {"pattern": "*.csv"}
TOKENS = {"input": 100, "cached": 60, "output": 7}


def chat(text, seal):
    call = {"index": 0, "id": "call_1", "function": {"name": "glob", "arguments": json.dumps(ARGUMENTS)}}
    delta = {"reasoning_content": seal, "tool_calls": [call]} if seal else {"content": text}
    usage = {"prompt_tokens": 100, "prompt_cache_hit_tokens": 60, "completion_tokens": 7}
    return [{"choices": [{"delta": delta}]}, {"choices": [{"finish_reason": "stop"}], "usage": usage}]


def responses(text, seal):
    call = {"type": "function_call", "call_id": "call_1", "name": "glob", "arguments": json.dumps(ARGUMENTS)}
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    items = [{"type": "reasoning", "summary": [], "encrypted_content": seal}, call] if seal else [message]
    usage = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 7}
    return [
        {"type": "response.output_text.delta", "output_index": 0, "delta": text},
        *({"type": "response.output_item.done", "output_index": at, "item": item} for at, item in enumerate(items)),
        {"type": "response.completed", "response": {"usage": usage}},
    ]


def anthropic(text, seal):
    call = {"type": "tool_use", "id": "call_1", "name": "glob", "input": {}}
    working = [
        ({"type": "thinking", "thinking": ""}, {"signature": seal}),
        (call, {"partial_json": json.dumps(ARGUMENTS)}),
    ]
    events = [{"type": "message_start", "message": {"usage": {"input_tokens": 40, "cache_read_input_tokens": 60}}}]
    for at, (block, delta) in enumerate(working if seal else [({"type": "text", "text": ""}, {"text": text})]):
        events.append({"type": "content_block_start", "index": at, "content_block": block})
        events.append({"type": "content_block_delta", "index": at, "delta": delta})
    return [*events, {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}]


def gemini(text, seal):
    part = {"functionCall": {"name": "glob", "args": ARGUMENTS}, "thoughtSignature": seal} if seal else {"text": text}
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 7}
    return [
        {"candidates": [{"content": {"parts": [part]}}]},
        {"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage},
    ]


WIRES = {"deepseek": chat, "openai": responses, "anthropic": anthropic, "gemini": gemini}


def stream(events):
    body = "".join(f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n" for event in events)
    return Raw(body.encode(), content_type="text/event-stream", dribble=True)


def calls_then_answers(provider, answer):
    return stream(WIRES[provider]("", f"sealed-by-{provider}")), stream(WIRES[provider](answer, None))


@pytest.mark.parametrize("provider", WIRES)
def test_a_turn_with_a_tool(launch, model, provider, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "doses.csv").write_text("dose\n1\n")
    session = launch(ASSAY_PROVIDER=provider).create(workspace=str(tmp_path / "work"))
    model.says(*calls_then_answers(provider, "Größe in µm."))
    turn = session.ask("Go")
    assert (turn["status"], turn["answer"]) == ("completed", "Größe in µm.")
    assert turn["tokens"] == {name: 2 * count for name, count in TOKENS.items()}
    assert session.messages("assistant")[0]["tool_calls"][0]["arguments"] == ARGUMENTS
    assert "doses.csv" in session.messages("tool")[0]["content"]
    assert f"sealed-by-{provider}" in model.heard(1)


@pytest.mark.parametrize("provider", WIRES)
def test_a_cut_stream_runs_nothing_and_is_asked_for_again(launch, model, provider):
    session = launch(ASSAY_PROVIDER=provider).create()
    model.says(stream(WIRES[provider]("", "sealed")[:-1]), stream(WIRES[provider]("Whole.", None)))
    assert session.ask("Go")["answer"] == "Whole."
    assert session.messages("tool") == []
    assert model.requests[0] == model.requests[1]


@pytest.mark.parametrize("first, second", list(permutations(WIRES, 2)))
def test_a_session_changes_provider_and_back(launch, model, first, second):
    app = launch(connected=False)
    for provider in (first, second):
        app.call("save_model", provider=provider, model=provider, base_url=f"{model.url}/v1", api_key=f"key-{provider}")
    session = app.create()
    for provider, other in [(first, second), (second, first), (first, second)]:
        session.call("set_model", model=provider)
        model.says(*calls_then_answers(provider, f"Said by {provider}."))
        assert session.ask("Go")["answer"] == f"Said by {provider}."
        assert f"sealed-by-{other}" not in model.heard()
        assert f"key-{provider}" in str(model.headers[-1]) and f"key-{other}" not in str(model.headers[-1])
    assert f"Said by {first}." in model.heard(2) and f"Said by {second}." in model.heard()
    assert model.heard().count(f"sealed-by-{first}") == 2
