"""The agent at awkward moments and odd sizes."""

from harness.client import PATIENCE_S
from harness.fakes import Held, api_error, call, completion, fence, text_of, tool_results

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def is_summary(request):
    return "Summarise this record" in text_of(request["messages"][0])


def since_last_reply(request):
    messages = request["messages"]
    last = max((at for at, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    return "\n".join(map(text_of, messages[last + 1 :]))


def test_a_retry_does_not_go_to_a_model_that_is_no_longer_approved(app, model):
    session, held = app.create(project_id="clinic"), Held(api_error(503, "Overloaded"))
    model.says(held, "Done.")
    turn = session.send("run_message", text="The patients' names")
    held.wait_until_asked()
    app.call("save_project", project_id="clinic", private=True)
    held.release()
    assert (turn.result(PATIENCE_S)["status"], len(model.requests)) == ("failed", 1)


def test_the_model_hears_that_its_cell_ran_in_a_new_kernel(session, model):
    held = Held(fence("print(globals().get('dose'))"))
    model.says(fence("dose = 5"), held, "Done.")
    turn = session.send("run_message", text="Go")
    held.wait_until_asked()
    session.call("restart_kernel")
    held.release()
    turn.result(PATIENCE_S)
    assert "variables" in since_last_reply(model.requests[-1])


def test_a_summary_keeps_the_question_when_the_turn_was_steered(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8000").create()
    session.put({"long.txt": ("word " * 15 + "\n") * 190})
    held = Held(call("list_dir"))
    steps = iter([call("read_file", path="long.txt", first_line=n + 1) for n in range(8)] + ["Done."])
    model.says(held, lambda request: "A summary." if is_summary(request) else next(steps))
    turn = session.send("run_message", text="Fit a Hill curve to plate 7")
    held.wait_until_asked()
    session.send("steer", text="Use a log axis")
    session.call("get_session")
    held.release()
    assert turn.result(PATIENCE_S)["status"] == "completed" and any(map(is_summary, model.requests))
    assert "log axis" in model.heard() and "Hill curve" in model.heard()


def test_instructions_and_memory_are_sent_whole_on_top_of_the_first_request(app, session, model):
    app.call("save_project", project_id="default", instructions="Use SI. " * 1000)
    for letter in "abc":
        app.call("save_memory", project_id="default", text=letter * 1000)
    model.says("Done.")
    session.ask("Go")
    assert model.sizes[0] <= 16_000 + 11_000
    assert model.heard().count("Use SI.") == 1000 and "c" * 1000 in model.heard()


def test_every_child_is_heard_in_a_small_context(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8192").create()

    def reply(request):
        task = text_of(request["messages"][1]).splitlines()[-1]
        if task != "Go":
            return f"answer-{task} " + "word " * 600
        return "Done." if tool_results(request) else call("delegate", tasks=list("abcd"))

    model.says(reply)
    session.ask("Go")
    assert [task for task in "abcd" if f"answer-{task}" in model.heard()] == list("abcd")


def test_a_failing_call_is_stopped_though_it_has_company(session, model):
    model.says([call("list_dir"), call("read_file", path="absent.csv")])
    assert "same failing step" in session.ask("Go", max_turns=12)["error"]


def test_two_failing_steps_in_turn_are_stopped(session, model):
    model.says(*[call("read_file", path=name) for name in ("a.csv", "b.csv") * 6])
    assert "same failing step" in session.ask("Go", max_turns=12)["error"]


def test_one_bad_image_does_not_blind_the_model(launch, model):
    app = launch(ASSAY_PROVIDER="openrouter")
    draw = fence(f"display({{'image/png': '{PNG}'}}, raw=True)")
    bad = api_error(400, "The image is not valid.", "image_parse_error")
    model.says(fence(f"display({{'image/png': '{PNG[:40]}'}}, raw=True)"), bad, "Done.", draw, "Done.")
    assert app.create().ask("Draw")["status"] == "completed"
    app.create().ask("Draw")
    assert f"data:image/png;base64,{PNG}" in model.heard()


def test_children_that_fail_again_and_again_stop_their_parent(session, model):
    def reply(request):
        is_parent = text_of(request["messages"][1]).endswith("Go")
        return call("delegate", tasks=["Fit"]) if is_parent else api_error(400, "Refused")

    model.says(reply)
    assert "same failing step" in session.ask("Go", max_turns=12)["error"]


def test_a_withheld_summary_does_not_replace_the_history(launch, model):
    session, withheld = launch(ASSAY_CONTEXT_LENGTH="8000").create(), completion("The user's")
    withheld.body = withheld.body.replace(b'"stop"', b'"content_filter"')
    model.says(lambda request: withheld if is_summary(request) else "Noted.")
    for number in range(8):
        session.ask(f"note-{number} " + "word " * 800)
    assert any(map(is_summary, model.requests))
    assert all("note-0" in model.heard(at) for at, request in enumerate(model.requests) if not is_summary(request))


def test_a_failed_plan_turn_does_not_ask_the_next_turn_for_a_plan(session, model):
    model.says(api_error(401, "Bad key"), "Done.")
    assert session.ask("Fit it", plan=True)["status"] == "failed"
    session.ask("Just fit it")
    assert "No plan is wanted" in model.heard().rpartition("The user wants a plan first")[2]


def test_attachments_are_cut_to_fit_a_small_context(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8192").create()
    names = [f"plate{number}.csv" for number in range(4)]
    session.put(dict.fromkeys(names, "well,signal\n" + "A1,0.123\n" * 2000))
    model.says("Done.")
    assert session.ask("Compare " + " ".join(f"@{name}" for name in names))["error"] is None


def test_a_cells_call_that_was_cut_off_ends_in_the_timeline(session, model):
    held = Held("Too late.")
    model.says(held)
    cell = session.send("run_repl", code="host.llm('Go')")
    held.wait_until_asked()
    session.call("interrupt")
    cell.result(PATIENCE_S)
    held.release()
    (span,) = [span for span in session.every("list_timeline") if span["kind"] == "tool"]
    assert span["finished_at"] and span["error"]


def test_the_model_is_told_that_code_beside_a_call_did_not_run(session, model):
    both = completion(call("list_dir"))
    both.body = both.body.replace(b'"content": ""', b'"content": "```python\\nprint(1)\\n```"')
    model.says(both, "Done.")
    assert session.ask("Go")["answer"] == "Done." and session.every("list_cells") == []
    result, note = model.requests[1]["messages"][-2:]
    assert result["role"] == "tool" and "did not run" in text_of(note)


def test_a_summary_keeps_the_steps_of_the_approved_plan(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8000").create()
    session.put({"long.txt": ("word " * 15 + "\n") * 190})
    reads = [call("read_file", path="long.txt", first_line=n + 1) for n in range(8)]
    steps = iter(["1. Load\n2. Fit", call("tick_step", step=1), *reads, "Done."])
    model.says(lambda request: "A summary." if is_summary(request) else next(steps))
    plan = session.ask("Plan it", plan=True)["proposal"]
    assert session.call("approve_plan", plan_id=plan["plan_id"])["status"] == "completed"
    assert "1. [x] Load\n2. [ ] Fit" in text_of(model.requests[-1]["messages"][1])


def test_read_file_skips_no_line_in_a_small_context(launch, model):
    session = launch(ASSAY_CONTEXT_LENGTH="8000").create()
    session.put({"long.txt": ("word " * 15 + "end\n") * 400})
    model.says(call("read_file", path="long.txt"), "Done.")
    session.ask("Read it")
    (read,) = tool_results(model.requests[-1])
    assert "left out" not in read and f"first_line={read.count('end') + 1} " in read
