"""Sleep, undo, fork and reproduce, where one follows another."""

import pytest

from harness.client import Session, until
from harness.fakes import fence


def crash_after_a_wake(session):
    session.prints("x = 41")
    session.call("sleep_kernel")
    session.run("import os\nos._exit(1)")


def turn(session, model, code):
    model.says(fence(code), "Done.")
    session.ask("Go on")


@pytest.mark.parametrize("occasion", ["turn", "fork", "idle"])
def test_an_empty_kernel_does_not_replace_what_can_be_recovered(session, model, occasion):
    crash_after_a_wake(session)
    assert "NameError" in session.run("x")["error"]
    if occasion == "turn":
        turn(session, model, "print(1)")
    elif occasion == "fork":
        session.call("fork_session")
    else:
        session.app.call("update_settings", sleep_after_s=1)
        until(lambda: session.state() in ("asleep", "none"), "the idle kernel to end")
        session.app.call("update_settings", sleep_after_s=0)
    session.call("recover_kernel")
    assert session.prints("print(x)") == "41"


def test_undo_keeps_what_could_be_recovered_before_the_turn(session, model):
    crash_after_a_wake(session)
    turn(session, model, "y = 1")
    assert session.call("kernel_status")["snapshot"]
    session.call("undo_turn")
    assert session.state() == "none"
    session.call("recover_kernel")
    assert session.prints("print(x)") == "41"


def test_a_fork_reproduces_cells_that_spell_out_the_original_workspace(app, tmp_path):
    (tmp_path / "study").mkdir()
    session = app.create(workspace=str(tmp_path / "study"))
    session.put({"in.txt": "5"})
    session.prints(f"open('out.txt', 'w').write(open({str(session.workspace / 'in.txt')!r}).read())")
    assert session.call("reproduce", path="out.txt")["verdict"] == "identical"
    fork = Session(app, session.call("fork_session"))
    session.put({"in.txt": "changed in the original"})
    assert fork.call("reproduce", path="out.txt")["verdict"] == "identical"


def test_reproduce_has_the_folder_that_an_earlier_cell_entered(session):
    (session.workspace / "results").mkdir()
    session.prints("import os\nos.chdir('results')")
    session.prints("open('out.txt', 'w').write('1')")
    assert session.call("reproduce", path="results/out.txt")["verdict"] == "identical"
