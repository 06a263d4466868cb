"""Accidents that end a conversation or lose work in other notebooks and chat apps."""

import json

import pytest

from harness.client import PATIENCE_S, until
from harness.fakes import api_error, assert_every_call_answered, call, fence


@pytest.mark.parametrize("end", ["cancel", "kill"])
def test_a_turn_that_ends_in_the_first_of_two_calls_can_be_followed(launch, model, site, end):
    session = launch().create()
    both = [call("web_fetch", url=site.url), call("write_file", path="late.txt", content="x")]
    model.says(both, "Going on.")
    reply = session.send("run_message", text="Fetch, then write")
    until(lambda: session.events("await_permission"), "the first call to wait")
    if end == "cancel":
        session.call("cancel")
        assert reply.result(PATIENCE_S)["status"] == "cancelled"
    else:
        session.app.discard()
        session = launch().open(session.id)
    assert session.ask("And now?")["answer"] == "Going on."
    assert_every_call_answered(model.requests[-1])
    assert len(session.messages("tool")) == 2 and not (session.workspace / "late.txt").exists()


def test_a_conversation_goes_on_after_50_mb_were_printed_to_a_small_model(session, model):
    replies = iter([fence("print(('x' * 999 + '\\n') * 50_000)"), "Printed.", "Still here."])
    too_long = api_error(400, "This model's maximum context length is 16384 tokens.", "context_length_exceeded")
    model.says(lambda request: too_long if len(json.dumps(request)) > 60_000 else next(replies))
    assert session.ask("Print it all")["answer"] == "Printed."
    assert session.ask("And then?")["answer"] == "Still here."


def test_a_cell_that_kills_its_kernel_is_there_after_the_app_is_killed_too(launch):
    session, code = launch().create(), "import os; os.abort()"
    session.run(code)
    session.app.discard()
    (entry,) = launch().open(session.id).every("list_notebook")
    assert (entry["cell"]["code"], entry["cell"]["status"]) == (code, "error")


def test_codes_that_look_like_numbers_stay_as_written(session):
    codes = ["00420", "1E5", "1.10"]
    session.put({"codes.csv": "code,dose\n" + "".join(f"{code},{code.lstrip('0')}\n" for code in codes)})
    rows = session.call("preview_table", path="codes.csv")["rows"]
    assert rows == [["00420", "420"], ["1E5", "1E5"], ["1.10", "1.10"]]
