"""Models that are missing, refuse, or fail: the cause is named, the question is kept, and the app goes on."""

import re
import socket

import pytest

from harness.client import log_text
from harness.fakes import Raw, api_error, completion, fence


def fails(session, cause):
    turn = session.ask("My question")
    assert turn["status"] == "failed" and re.search(f"(?i){cause}", turn["error"]), turn
    assert session.messages("user")[-1]["content"] == "My question"
    return turn


def test_without_a_model_cells_run_and_a_question_says_what_to_do(launch):
    session = launch(connected=False).create()
    assert session.call("get_session")["model"] is None
    assert session.prints("print(6 * 7)") == "42"
    fails(session, "model.*Settings")


@pytest.mark.parametrize(
    "reply, cause",
    [
        (api_error(401, "Authentication Fails", "invalid_api_key"), "key"),
        (api_error(404, "The model `scripted` does not exist", "model_not_found"), "scripted"),
        (api_error(402, "Insufficient Balance"), "balance"),
        (Raw(b"<html><title>Campus sign-in</title></html>", content_type="text/html"), "web page|html"),
    ],
    ids=["bad-key", "unknown-model", "no-credit", "portal"],
)
def test_a_refusal_fails_the_turn_and_the_next_works(session, model, reply, cause):
    model.says(reply)
    fails(session, cause)
    assert len(model.requests) == 1, "asking again cannot help"
    model.says("Mended.")
    assert session.ask("Again")["answer"] == "Mended."


def test_an_unreachable_model_is_named(launch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        fails(launch(ASSAY_BASE_URL=f"http://127.0.0.1:{silent.getsockname()[1]}/v1").create(), r"127\.0\.0\.1")


def test_a_passing_fault_is_retried(session, model):
    model.says(api_error(429, "Slow down", **{"Retry-After": "0"}), api_error(503, "Overloaded"), "At last.")
    assert session.ask("Go")["answer"] == "At last."
    assert len(session.events("model_retry")) == 2


def test_a_reply_that_breaks_off_is_withdrawn_and_asked_for_again(session, model):
    events = completion("This reply never reaches its end.").body.split(b"\n\n")
    model.says(Raw(b"\n\n".join(events[:3]) + b"\n\n", content_type="text/event-stream"), "Whole.")
    assert session.ask("Go")["answer"] == "Whole."
    shown = ""
    for event in session.events("text_chunk", "text_reset"):
        shown = shown + event["chunk"] if event["type"] == "text_chunk" else ""
    assert shown == "Whole."


def test_a_model_that_refuses_tools_works_through_fences(session, model):
    replies = iter([fence("print(6 * 7)"), "It is 42.", "Still 42."])
    model.says(
        lambda request: api_error(400, "scripted does not support tools") if request.get("tools") else next(replies)
    )
    assert session.ask("Multiply")["answer"] == "It is 42."
    assert [cell["status"] for cell in session.every("list_cells")] == ["ok"]
    assert session.ask("Sure?")["answer"] == "Still 42."
    assert sum(bool(request.get("tools")) for request in model.requests) == 1


def test_the_key_goes_to_the_model_and_nowhere_else(launch, model, home):
    key = "sk-canary-5f1c0a77d3e94b21"
    session = launch(ASSAY_API_KEY=key, RUST_LOG="trace", ASSAY_LOG="trace").create()
    model.says(fence("import os\nprint(dict(os.environ))"), api_error(401, f"Incorrect API key provided: {key}"))
    turn = fails(session, "key")
    settings = session.app.call("get_settings")
    session.app.quit()
    assert model.headers[0]["authorization"] == f"Bearer {key}"
    assert key not in f"{turn} {settings} {session.app.events} {model.requests}"
    assert session.id in log_text(home)
    assert [path for path in home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()] == []
