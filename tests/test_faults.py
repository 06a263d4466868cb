"""Kills, dead kernels, bad calls, limits, and two apps on one data folder."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness.client import PATIENCE_S, WAITS, alive, end, refused, until
from harness.fakes import assert_every_call_answered, call, fence

MIB = 2**20


def test_kills_lose_nothing_that_was_acknowledged(launch, home):
    chance, acknowledged = random.Random(7), []
    session = launch().create()
    for life in range(5):
        replies = [session.send("run_repl", code=f"print({life}, {n})") for n in range(60)]
        replies[chance.randrange(15)].result(PATIENCE_S)
        session.app.discard()
        acknowledged += [reply.result()["cell"] for reply in replies if reply.exception(PATIENCE_S) is None]
        session = launch().open(session.id)
    stored = session.every("list_cells")
    assert [cell for cell in acknowledged if cell not in stored] == []
    assert all(attempt["terminal_state"] for attempt in session.every("list_attempts"))
    session.app.quit()
    with closing(sqlite3.connect(home / "store/assay.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_turn_cut_off_by_a_kill_is_closed_and_the_conversation_goes_on(launch, model):
    session = launch().create()
    model.says(call("list_dir", path="."), fence(WAITS), "Recovered.")
    session.send("run_message", text="My question")
    session.printed_live("waiting")
    session.app.discard()
    session = launch().open(session.id)
    (exchange,) = session.every("list_exchanges")
    assert exchange["turn"]["status"] == "failed" and exchange["messages"][0]["content"] == "My question"
    assert [attempt["terminal_state"] for attempt in session.every("list_attempts")] == ["abandoned"]
    assert session.ask("Go on")["answer"] == "Recovered."
    assert_every_call_answered(model.requests[-1])


@pytest.mark.parametrize("leave", ["kill", "quit"])
def test_no_kernel_or_child_outlives_the_app(session, leave):
    session.prints("import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])")
    if leave == "kill":
        session.start_waiting()
    sidecars = session.app.sidecars()
    assert len(sidecars) >= 2
    try:
        getattr(session.app, leave)()
        until(lambda: not any(map(alive, sidecars)), "the kernel and its child to end")
    finally:
        end(sidecars)


def test_a_dead_kernel_is_reported_and_replaced(session):
    died = session.run("import os\nos._exit(37)")
    assert died["status"] == "error" and "37" in died["error"]
    assert session.run("1")["generation_id"] != died["generation_id"]
    assert [one["terminal_state"] for one in session.every("list_attempts")] == ["worker_died", "completed"]


def test_a_kernel_that_dies_while_idle_is_noticed(session):
    session.run("1")
    end(session.app.sidecars())
    until(lambda: session.events("kernel_status")[-1]["state"] == "none", "the news")
    assert session.call("kernel_status")["error"]
    assert session.prints("print('new')") == "new"


def test_a_missing_interpreter_is_named_and_the_code_is_kept(launch, tmp_path):
    session = launch(ASSAY_PYTHON=str(tmp_path / "gone-python")).create()
    assert "gone-python" in session.run("my_code = 1")["error"]
    assert session.every("list_attempts")[0]["terminal_state"] == "runtime_unavailable"
    assert session.every("list_notebook")[0]["cell"]["code"] == "my_code = 1"


def test_a_vanished_workspace_is_named(app, tmp_path):
    (tmp_path / "usb-stick").mkdir()
    session = app.create(workspace=str(tmp_path / "usb-stick"))
    shutil.rmtree(tmp_path / "usb-stick")
    assert "usb-stick" in session.run("1")["error"]


@pytest.mark.parametrize(
    "line",
    [b"not json", b"\xff\xfe", b"[]", b'{"id": "a"}', b"[" * 100_000, b" " * (65 * MIB) + b"1"],
    ids=["text", "bytes", "array", "no-method", "nested", "too-long"],
)
def test_a_bad_line_gets_an_error_and_the_server_goes_on(app, line):
    app.write(line)
    assert app.every("list_sessions") == []
    assert until(lambda: app.errors, "the error")[0]["message"]


@pytest.mark.parametrize(
    "method, params, kind, named",
    [
        ("no_such_command", {}, "not_found", "no_such_command"),
        ("run_repl", {"session_id": "../elsewhere", "code": "1"}, "not_found", "session"),
        ("run_repl", {}, "invalid", "code"),
        ("run_repl", {"code": 1}, "invalid", "code"),
        ("run_repl", {"code": "1", "language": "cobol"}, "invalid", "cobol"),
        ("run_message", {"text": " \n"}, "invalid", "empty"),
        ("run_message", {"text": "Go", "max_turns": 0}, "invalid", "max_turns"),
    ],
)
def test_a_bad_call_is_refused_and_leaves_nothing(session, method, params, kind, named):
    with refused(kind, named):
        session.app.call(method, **{"session_id": session.id} | params)
    assert session.every("list_cells") == session.every("list_exchanges") == []


def test_text_is_limited_to_8_mib(session, model):
    entry = session.call("insert_cell", code="#" * 8 * MIB)
    too_long = "#" * (8 * MIB - 1) + "µ"
    for method, params in [
        ("run_repl", {"code": too_long}),
        ("insert_cell", {"code": too_long}),
        ("edit_cell", {"code": too_long, "entry_id": entry["entry_id"]}),
        ("run_message", {"text": too_long}),
    ]:
        with refused("limit", "8 MiB"):
            session.call(method, **params)
    assert len(session.every("list_cells")) == 1 and model.requests == [] and session.state() == "none"


def test_a_busy_session_holds_up_no_other(app):
    slow = app.create()
    slow.run("mine = 1")
    waiting = slow.start_waiting()
    assert app.create().prints("print('mine' in globals())") == "False"
    assert not waiting.done()


def test_another_app_can_read_a_session_in_use_but_not_change_it(launch):
    owned = launch().create()
    owned.start_waiting()
    seen = launch().open(owned.id)
    for method, params in [("run_repl", {"code": "1"}), ("run_message", {"text": "Go"}), ("delete_session", {})]:
        with refused("locked"):
            seen.call(method, **params)
    assert [attempt["terminal_state"] for attempt in seen.every("list_attempts")] == [None]
    assert seen.app.create().prints("print('its own')") == "its own"
    owned.call("stop_kernel")
    until(lambda: seen.send("insert_cell", code="1").exception(PATIENCE_S) is None, "the lock to be released")


def test_apps_started_together_make_one_store(launch):
    apps = [launch() for _ in range(4)]
    made = {reply.result(PATIENCE_S)["session_id"] for reply in [app.send("create_session") for app in apps]}
    assert {one["session_id"] for one in apps[0].every("list_sessions")} == made
