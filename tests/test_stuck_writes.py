"""Commands that wait for the store hold up no others, however many of them there are."""

import os
import sqlite3
from contextlib import closing

from harness.client import PATIENCE_S


def test_a_command_is_answered_while_more_writes_are_stuck_than_there_are_threads(app, home, model):
    sessions = [app.create() for _ in range(2 * max(os.cpu_count() or 1, 4))]
    model.says(*["Done."] * 2 * len(sessions))
    with closing(sqlite3.connect(home / "store/assay.db", isolation_level=None)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        renames = [session.send("rename_session", name="Stuck") for session in sessions[::2]]
        turns = [session.send("run_message", text="Go") for session in sessions[1::2]]

        assert len(app.every("list_sessions")) == len(sessions)
        assert sessions[0].call("interrupt") == {}
        assert not any(reply.done() for reply in renames + turns)

    assert {reply.result(PATIENCE_S)["name"] for reply in renames} == {"Stuck"}
    assert {reply.result(PATIENCE_S)["status"] for reply in turns} == {"completed"}
