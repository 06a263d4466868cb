"""Work keeps its order inside the backend, and a busy store holds up only the calls that must write."""

import sqlite3
from contextlib import contextmanager

from harness.client import PATIENCE_S, WAITS, until
from harness.fakes import fence

WAITS_IN_R = "cat('waiting\\n'); while (!file.exists('go')) Sys.sleep(0.02); writeLines('late', 'late.txt')"
CALLS_HOST = "import os, time\nprint('waiting')\nwhile not os.path.exists('go'): time.sleep(0.02)\n"


@contextmanager
def busy_store(home):
    """Holds the ledger's write lock, as another program would."""
    ledger = sqlite3.connect(
        f"{(home / 'store/assay.db').as_uri()}?mode=rw", uri=True, timeout=PATIENCE_S, isolation_level=None
    )
    try:
        ledger.execute("begin immediate")
        yield
    finally:
        ledger.close()


def status(reply):
    return reply.result(PATIENCE_S)["cell"]["status"]


def test_a_restart_of_python_does_not_let_a_fork_pass_an_r_cell(session, model):
    model.says(fence("x = 1"), "Done.", fence("y <- 1", "r"), "Done.")
    first = session.ask("In Python")
    session.ask("In R")
    running = session.send("run_repl", language="r", code=WAITS_IN_R)
    session.printed_live("waiting")
    fork = session.send("fork_session", turn_id=first["turn_id"])
    session.call("restart_kernel")
    session.call("restart_kernel")
    assert not fork.done()
    session.put({"go": ""})
    assert status(running) == "ok"
    assert fork.result(PATIENCE_S)["forked_from"]


def test_an_interrupt_and_reads_pass_every_call_that_waits_for_the_store(session, home):
    others = [session.app.create() for _ in range(12)]
    code = "import pathlib\ntry:\n" + "".join(f"    {line}\n" for line in WAITS.splitlines())
    running = session.send("run_repl", code=code + "finally:\n    pathlib.Path('interrupted').touch()")
    session.printed_live("waiting")
    with busy_store(home):
        renames = [other.send("rename_session", name="Renamed") for other in others]
        queued = session.send("run_repl", code="x = 1")
        assert session.state() == "busy"
        assert len(session.every("list_notebook")) == 1
        session.call("interrupt")
        until((session.workspace / "interrupted").exists, "the interrupt to reach the cell")
        assert not any(reply.done() for reply in [*renames, queued])
    assert status(running) == "interrupted"
    assert status(queued) in ("skipped", "interrupted")
    assert all(reply.result(PATIENCE_S)["name"] == "Renamed" for reply in renames)


def test_an_interrupt_reaches_a_cell_whose_host_call_waits_for_the_store(session, home):
    code = CALLS_HOST + "try:\n    open('calling', 'w')\n    host.list_dir()\nfinally:\n    open('interrupted', 'w')"
    running = session.send("run_repl", code=code)
    session.printed_live("waiting")
    with busy_store(home):
        session.put({"go": ""})
        until((session.workspace / "calling").exists, "the call")
        session.call("interrupt")
        until((session.workspace / "interrupted").exists, "the interrupt to reach the cell")
    assert status(running) == "interrupted"


def test_calls_that_are_sent_at_once_keep_their_order(session):
    session.run("seen = []")
    replies = [session.send("run_repl", code=f"seen.append({number})") for number in range(100)]
    assert {status(reply) for reply in replies} == {"ok"}
    assert session.prints("print(seen == list(range(100)))") == "True"
    listed = [entry["cell"]["code"] for entry in session.every("list_notebook")[1:101]]
    assert listed == [f"seen.append({number})" for number in range(100)]


def test_a_call_just_before_the_end_of_input_takes_effect(launch):
    app = launch()
    session = app.create()
    for number in range(20):
        session.send("insert_cell", code=f"x = {number}")
    app.quit()
    assert len(launch().open(session.id).every("list_notebook")) == 20
