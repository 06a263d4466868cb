"""The loop: what the model is shown, steering, plans, the token budget, summaries and the timeline."""

import json

from harness.client import PATIENCE_S, refused, until
from harness.fakes import Held, api_error, assert_every_call_answered, call, fence, text_of

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def test_the_first_request_fits_in_16_kb_in_a_crowded_session(session, model):
    session.put({f"plate-{number:04}/readings-{number}.csv": "x" for number in range(300)})
    for number in range(12):
        session.run(f"print('é' * 5000)  # {number} " + "#" * 3000)
    model.says("Done.")
    session.ask("Look around")
    assert model.sizes[0] <= 16_000
    assert "numpy" in model.heard(0) and "readings-0.csv" in model.heard(0)
    assert text_of(model.requests[0]["messages"][-1]).endswith("Look around")


def test_a_model_that_sees_gets_the_figures(launch, model):
    session = launch(ASSAY_PROVIDER="openrouter").create()
    model.says(fence(f"display({{'image/png': '{PNG}'}}, raw=True)"), "Done.")
    session.ask("Draw")
    assert f"data:image/png;base64,{PNG}" in model.heard(1)


def test_a_mention_attaches_the_file_as_it_was(session, model):
    session.put({"notes 1.txt": "first draft"})
    model.says("Read.")
    session.ask('Check @"notes 1.txt".')
    session.put({"notes 1.txt": "second draft"})
    session.ask("And?")
    assert "first draft" in model.heard() and "second draft" not in model.heard()


def test_a_model_that_repeats_a_failing_step_is_stopped(session, model):
    model.says(fence("1 / 0"))
    turn = session.ask("Go")
    assert (turn["status"], len(model.requests)) == ("failed", 3) and "ZeroDivisionError" in turn["error"]


def test_a_message_steers_the_running_turn(session, model):
    held = Held("The mean is ready.")
    model.says(held, "The median, then.")
    turn = session.send("run_message", text="Find the mean")
    held.wait_until_asked()
    steered = session.send("steer", text="No, the median")
    session.call("get_session")
    held.release()
    assert turn.result(PATIENCE_S)["answer"] == "The median, then."
    assert steered.result(PATIENCE_S)["turn_id"] == turn.result()["turn_id"]
    assert [m["role"] for m in session.every("list_messages")] == ["user", "assistant", "user", "assistant"]
    assert model.requests[1]["messages"][:2] == model.requests[0]["messages"]
    with refused("not_found", "no turn"):
        session.call("steer", text="Too late")


def plans(session):
    return [one["turn"]["proposal"] for one in session.every("list_exchanges") if one["turn"]["proposal"]]


def test_a_plan_is_revised_approved_and_ticked_off(session, model):
    model.says("1. Guess", "1. Load\n2. Fit\n3. Report", call("tick_step", step=1), fence("host.tick_step(2)"), "Done.")
    first, second = (session.ask(text, plan=True)["turn_id"] for text in ("Plan it", "Do not guess"))
    assert [event["plan_id"] for event in session.events("plan_ready")] == [first, second]
    with refused("invalid", "revised"):
        session.call("approve_plan", plan_id=first)
    assert session.call("approve_plan", plan_id=second)["status"] == "completed"
    assert [plan["status"] for plan in plans(session)] == ["revised", "approved"]
    assert [(step["text"], step["done"]) for step in plans(session)[1]["steps"]] == [
        ("Load", True),
        ("Fit", True),
        ("Report", False),
    ]


def test_the_model_hears_of_a_discarded_plan(session, model):
    model.says("1. Delete the outliers", "Fine.")
    assert session.call("discard_plan", plan_id=session.ask("Plan it", plan=True)["turn_id"])["status"] == "discarded"
    session.ask("Something else")
    assert "discarded" in model.heard()


def test_a_turn_asks_at_its_token_budget(session, model):
    session.app.call("update_settings", token_budget=30)  # The scripted model reports 15 tokens a step.
    model.says(call("list_dir"))
    reply = session.send("run_message", text="Go")
    for asked, allow in [(1, True), (2, False)]:
        until(lambda asked=asked: len(session.events("await_permission")) == asked, "the question")
        request = session.events("await_permission")[-1]
        assert (request["kind"], len(model.requests)) == ("budget", 2 * asked)
        session.app.call("answer_permission", request_id=request["request_id"], allow=allow)
    turn = reply.result(PATIENCE_S)
    assert turn["status"] == "failed" and "budget" in turn["error"]
    assert turn["tokens"] == {"input": 40, "cached": 0, "output": 20}


def is_summary(request):
    return "Summarise this record" in text_of(request["messages"][0])


def test_an_overflow_in_a_long_turn_is_summarised(session, model):
    session.put({"long.txt": ("word " * 15 + "\n") * 190})
    steps = iter([call("read_file", path="long.txt", first_line=n + 1) for n in range(12)] + ["Done."])

    def reply(request):
        if len(json.dumps(request)) > 60_000:
            return api_error(400, "This model's maximum context length is 16384 tokens.", "context_length_exceeded")
        assert_every_call_answered(request)
        return "It read long.txt." if is_summary(request) else next(steps)

    model.says(reply)
    assert session.ask("Read it twelve times")["answer"] == "Done."
    assert "It read long.txt." in model.heard() and "Read it twelve times" in model.heard()
    assert len(session.messages("tool")) == 12 and session.events("compacting")


def test_a_known_context_length_is_never_passed(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8000").create()
    model.says(lambda request: "A summary." if is_summary(request) else "Noted.")
    for number in range(12):
        assert session.ask(f"note-{number} " + "word " * 800)["status"] == "completed"
    turn = session.ask("word " * 10_000)
    assert turn["status"] == "failed" and "8000" in turn["error"]
    assert session.ask("Never mind")["status"] == "completed"
    assert max(model.sizes) < 8000 * 4 and any(map(is_summary, model.requests))


def test_the_timeline_has_every_call_and_what_was_sent(launch, model):
    session = launch().create()
    model.says(api_error(503, "Overloaded"), call("list_dir"), fence("host.list_dir('.')"), "Done, 数据.")
    session.ask("Go, 数据")
    session.app.quit()
    session = launch().open(session.id)
    session.ask("Again")
    spans = session.every("list_timeline")
    assert sorted((span["kind"], span["label"]) for span in spans if span["kind"] != "model") == [
        ("cell", "host.list_dir('.')"),
        ("tool", "list_dir"),
        ("tool", "list_dir"),
    ]
    assert all(span["finished_at"] >= span["started_at"] for span in spans)
    asked = [span for span in spans if span["kind"] == "model"]
    assert "Overloaded" in asked[0]["error"] and asked[1]["tokens"]["input"] == 10
    bodies = [session.call("get_sent", span_id=span["span_id"])["body"] for span in asked]
    assert [json.loads(body) for body in bodies] == model.requests
    assert [len(body.encode()) for body in bodies] == model.sizes
