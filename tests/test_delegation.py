"""Children: side by side, within their limits, and stoppable."""

import threading

from harness.client import PATIENCE_S, WAITS, stream, until
from harness.fakes import call, fence, text_of, tool_results


def task_of(request):
    return text_of(request["messages"][1]).splitlines()[-1]


def working(session):
    return [child for child in session.every("list_children") if child["turn"]["status"] == "running"]


def test_four_children_work_at_once_and_answer_in_order(session, model):
    together, busy, most = threading.Barrier(4), set(), []

    def child(request):
        busy.add(task := task_of(request))
        most.append(len(busy))
        together.wait(PATIENCE_S)
        busy.remove(task)
        return f"did {task}"

    model.says(child)
    assert session.prints("print(host.delegate(list('abcdefgh')))") == str([f"did {task}" for task in "abcdefgh"])
    assert max(most) == 4 and session.events("text_chunk") == []
    assert session.every("list_messages") == []


def test_delegation_is_two_deep_and_parents_leave_room_for_their_children(session, model):
    def reply(request):
        return tool_results(request)[0] if tool_results(request) else call("delegate", tasks=list("wxyz"))

    model.says(reply)
    turn = session.ask("Go")
    children = session.every("list_children")
    assert (turn["status"], len(children)) == ("completed", 4 + 16) and "2 levels deep" in turn["answer"]
    assert sum(child["parent_id"] == session.id for child in children) == 4
    assert turn["tokens"]["input"] == 10 * len(model.requests)


def test_a_child_has_its_own_kernel_which_ends_with_it(session, model):
    model.says(fence("print('sees', 'mine' in globals())"), "Done.")
    session.prints("mine = 1")
    before = set(session.app.sidecars())
    session.prints("host.delegate(['Look'])")
    (child,) = session.every("list_children")
    (cell,) = session.call("list_exchanges", agent_id=child["agent_id"])["items"][0]["cells"]
    assert (stream(cell), cell["child_id"]) == ("sees False\n", child["agent_id"])
    assert len(session.every("list_notebook")) == 2
    until(lambda: set(session.app.sidecars()) <= before, "the child's kernel to end")
    session.call("delete_session")


def test_one_child_is_stopped_and_the_other_answers(session, model):
    model.says(lambda request: fence(WAITS) if task_of(request) == "slow" else "quick answer")
    reply = session.send("run_repl", code="print(host.delegate(['slow', 'quick']))")
    session.printed_live("waiting")
    session.call("stop_child", agent_id=next(c["agent_id"] for c in working(session) if c["task"] == "slow"))
    printed = stream(reply.result(PATIENCE_S)["cell"])
    assert "stopped" in printed and "quick answer" in printed


def test_children_end_with_a_cancel_or_their_cell(session, model):
    model.says(call("delegate", tasks=["slow"]), fence(WAITS))
    turn = session.send("run_message", text="Go")
    session.printed_live("waiting")
    session.call("cancel")
    assert turn.result(PATIENCE_S)["status"] == "cancelled" and working(session) == []

    session.send("run_repl", code="host.delegate(['slow'])")
    until(lambda: working(session), "the second child")
    session.call("interrupt")
    until(lambda: not working(session), "the child to end")


def test_children_follow_the_model_and_the_workspace(session, model, tmp_path):
    model.says(lambda request: "Done." if tool_results(request) else call("write_file", path="a.txt", content="x"))
    (tmp_path / "branch").mkdir()
    session.prints("host.delegate(['Write it'])")
    session.call("set_model", model="next-model")
    session.call("set_workspace", path=str(tmp_path / "branch"))
    session.prints("host.delegate(['Write it'])")
    assert (session.workspace / "a.txt").exists() and (tmp_path / "branch/a.txt").exists()
    assert model.requests[-1]["model"] == "next-model"


def test_edited_limits_apply_to_the_next_delegation(session, model, home):
    together = threading.Barrier(2)

    def child(_request):
        together.wait(PATIENCE_S)
        return "met"

    model.says("alone", child)
    (home / "config.toml").write_text("[delegation]\nat_once = 1\n")
    session.prints("host.delegate(['a'])")
    (home / "config.toml").write_text("[delegation]\nat_once = 2\n")
    assert session.prints("print(host.delegate(['b', 'c']))") == "['met', 'met']"
    (home / "config.toml").write_text('[delegation]\ndepth = 0\nat_once = "2"\n')
    assert "line 3" in session.run("host.delegate(['d'])")["error"] and len(model.requests) == 3
