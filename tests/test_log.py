"""The log says in which session, turn and tool call something went wrong, and holds none of the user's text."""

from harness.client import log_text
from harness.fakes import api_error, call


def lines_with(home, message):
    return [line for line in log_text(home).splitlines() if message in line]


def test_a_failed_tool_call_is_logged_in_its_session_and_turn(home, session, model):
    model.says(call("read_file", path="planted.txt"), call("planted_tool"), "Done.")
    turn = session.ask("planted question")

    known, unknown = lines_with(home, "tool call failed")
    spans = f"session{{session_id={session.id}}}:turn{{turn_id={turn['turn_id']}}}"
    assert f"{spans}:tool{{door=model tool=read_file}}" in known and "kind=NotFound" in known
    assert f"{spans}:tool{{door=model}}" in unknown
    assert "planted" not in log_text(home)


def test_a_childs_failed_request_is_logged_under_the_call_that_delegated(home, session, model):
    model.says(call("delegate", tasks=["planted task"]), api_error(400, "planted by the provider"), "Done.")
    turn = session.ask("Go")

    line = lines_with(home, "a request to the model failed")[0]
    assert f"turn{{turn_id={turn['turn_id']}}}:tool{{door=model tool=delegate}}:turn{{turn_id=" in line
    assert f"session_id={session.id}" in line and "kind=Rejected" in line
    assert "planted" not in log_text(home)


def test_a_failed_host_call_is_logged_with_its_session(home, session):
    assert session.run("host.read_file('planted.txt')")["status"] == "error"

    (line,) = lines_with(home, "tool call failed")
    assert "tool{door=cell tool=read_file}" in line and f"session_id={session.id}" in line
