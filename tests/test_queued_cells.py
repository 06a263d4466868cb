"""A queued cell does not run on what the cell ahead left half done, and a deleted cell comes back whole."""

from harness.client import PATIENCE_S, WAITS, refused, stream, until
from harness.fakes import fence

FAILS_ON_SIGNAL = "import os, time\nprint('waiting')\nwhile not os.path.exists('go'): time.sleep(0.02)\n1 / 0"


def queue(session, code, **more):
    reply = session.send("run_repl", code=code, **more)
    until(lambda: code in [e["cell"]["code"] for e in session.every("list_notebook")], "the cell to be queued")
    return reply


def status(reply):
    return reply.result(PATIENCE_S)["cell"]["status"]


def test_an_interrupt_skips_the_cells_that_were_queued(session):
    running = session.start_waiting()
    queued = [queue(session, "x = 1"), queue(session, "x <- 2", language="r")]
    session.call("interrupt")
    assert [status(reply) for reply in [running, *queued]] == ["interrupted", "skipped", "skipped"]
    assert session.prints("print('x' in globals())") == "False"


def test_withdrawing_a_queued_cell_leaves_the_others(session):
    session.send("run_repl", code=FAILS_ON_SIGNAL)
    session.printed_live("waiting")
    first, second = queue(session, "x = 1"), queue(session, "x = 2")
    session.call("interrupt", cell_id=session.every("list_notebook")[1]["cell"]["cell_id"])
    session.put({"go": ""})
    assert [status(first), status(second)] == ["skipped", "ok"]


def test_an_error_skips_the_cells_that_ask_for_it(session):
    running = session.send("run_repl", code=FAILS_ON_SIGNAL)
    session.printed_live("waiting")
    careful, independent = queue(session, "x = 1", skip_after_error=True), queue(session, "y = 2")
    session.put({"go": ""})
    assert [status(reply) for reply in (running, careful, independent)] == ["error", "skipped", "ok"]


def test_stopping_a_turn_skips_the_cell_behind_the_agents(session, model):
    model.says(fence(WAITS))
    session.send("run_message", text="Load it")
    session.printed_live("waiting")
    queued = queue(session, "x = 1")
    session.call("cancel")
    assert status(queued) == "skipped"


def test_a_deleted_cell_is_restored_once_with_its_outputs(app):
    session = app.create()
    old = session.run("print('old')")
    (entry,) = session.every("list_notebook")
    session.call("edit_cell", entry_id=entry["entry_id"], code="print('new')")
    (ran,) = session.call("run_cells")["cells"]
    last = session.call("insert_cell", code="last")
    session.call("delete_cell", entry_id=entry["entry_id"])
    with refused("not_found"):
        app.create().call("restore_cell", cell_id=ran["cell_id"])

    restored = session.call("restore_cell", cell_id=ran["cell_id"], before=last["entry_id"])
    assert session.every("list_notebook") == [restored, last]
    assert restored["cell"] == ran and stream(ran) == "new\n"
    for cell in (ran, old):
        with refused("invalid", "was not deleted"):
            session.call("restore_cell", cell_id=cell["cell_id"])
