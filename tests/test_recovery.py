"""Saved variables are not lost unasked, and the user and the model hear of any that are."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.client import App, Json, Refused, Session, refused, until
from harness.fakes import Model, fence
from harness.store import query

Launch = Callable[..., App]
CRASH = "import os\nos._exit(1)"


def status(session: Session) -> Json:
    return session.call("kernel_status")


def crash_with(session: Session, code: str) -> None:
    session.prints(code)
    session.call("sleep_kernel")
    session.run(CRASH)


@contextmanager
def failing(home: Path, change: str) -> Iterator[None]:
    """Makes the store refuse one kind of write, such as `DELETE ON snapshots`."""
    database = home / "store/assay.db"
    query(database, f"CREATE TRIGGER refusal BEFORE {change} BEGIN SELECT RAISE(FAIL, 'refused'); END")
    yield
    query(database, "DROP TRIGGER refusal")


def other_python() -> str:
    found = [*Path.home().glob(".pyenv/versions/3.1*/bin/python3.1?"), *Path("/usr/bin").glob("python3.1?")]
    others = [str(path) for path in found if path.name != f"python3.{sys.version_info.minor}"]
    return others[0] if others else pytest.skip("needs a second version of Python")


def test_an_idle_kernel_takes_a_checkpoint_and_keeps_its_process(launch: Launch, home: Path) -> None:
    session = launch(ASSAY_CHECKPOINT_AFTER_S="2").create()
    assert session.app.call("get_settings")["sleep_after_s"] == 0
    session.prints("x = 1")
    session.prints("x = 41")
    generation = status(session)["generation_id"]
    until(lambda: query(home / "store/assay.db", "SELECT 1 FROM snapshots WHERE revision = 2"), "a save")
    assert (session.state(), status(session)["generation_id"]) == ("running", generation)
    session.run(CRASH)
    session.call("recover_kernel")
    assert session.prints("print(x)") == "41"


def test_sleep_is_offered_when_memory_is_short(launch: Launch) -> None:
    session = launch(ASSAY_LOW_MEMORY_BYTES=str(1 << 60)).create()
    session.prints("x = 1")
    assert not status(session)["offers_sleep"]
    until(lambda: status(session)["offers_sleep"], "the offer")
    assert session.state() == "running"
    assert not session.call("sleep_kernel")["offers_sleep"]


def test_the_last_few_snapshots_stay_on_offer(session: Session) -> None:
    for number in range(5):
        crash_with(session, f"x = {number}")
    session.prints("x = 'present'")
    session.call("sleep_kernel")
    offers = status(session)["recoverable"]
    assert len(offers) == 3
    session.call("recover_kernel", snapshot_id=offers[2]["snapshot_id"])
    assert session.prints("print(x)") == "2"
    session.call("recover_kernel")
    assert session.prints("print(x)") == "present"


def test_a_recovery_keeps_the_variables_that_it_replaces(session: Session) -> None:
    crash_with(session, "x = 'old'")
    session.prints("x = 'new'")
    for expected in ("old", "new"):
        session.call("recover_kernel")
        assert session.prints("print(x)") == expected


def test_a_restart_leaves_an_earlier_kernels_snapshot_until_it_is_discarded(session: Session, home: Path) -> None:
    crash_with(session, "x = 1")
    (offer,) = session.call("restart_kernel")["recoverable"]
    with refused("not_found", "no recoverable snapshot"):
        session.call("discard_snapshot", snapshot_id="other")
    kernel = session.call("discard_snapshot", snapshot_id=offer["snapshot_id"])
    assert (kernel["recoverable"], kernel["snapshot"]) == ([], None)
    until(lambda: not list((home / "store/snapshots").glob("*")), "the sweep")


@pytest.mark.skipif(sys.platform == "win32", reason="swaps the interpreter by a link")
def test_a_snapshot_that_failed_to_wake_is_offered_when_its_python_is_back(launch: Launch, tmp_path: Path) -> None:
    python, session_id = tmp_path / "python", None
    for target, code in [(sys.executable, "fit = 42"), (other_python(), "1"), (sys.executable, "1")]:
        python.unlink(missing_ok=True)
        python.symlink_to(os.path.realpath(target))
        app = launch(ASSAY_PYTHON=str(python))
        session = app.open(session_id) if session_id else app.create()
        session_id = session.id
        session.run(code)
        session.prints("another = 1")
        app.quit()
    session = launch(ASSAY_PYTHON=str(python)).open(session.id)
    session.call("recover_kernel")
    assert session.prints("print(fit)") == "42"


def test_a_quit_that_loses_variables_says_so_once(launch: Launch) -> None:
    session = launch().create()
    deaf = (
        "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nopen('begun', 'w').close()\ntime.sleep(99)"
    )
    session.send("run_repl", code=deaf)
    until((session.workspace / "begun").exists, "the cell")
    session.app.quit()
    session = launch().open(session.id)
    assert "lost when Assay last quit. A cell was running" in status(session)["notice"]
    session.prints("x = 1")
    session.app.quit()
    assert status(launch().open(session.id))["notice"] is None


def test_a_save_that_fails_at_a_quit_is_told(launch: Launch, home: Path) -> None:
    session = launch().create()
    session.prints("x = 1")
    (home / "store/snapshots").write_text("in the way")
    session.app.quit()
    assert "were not saved" in status(launch().open(session.id))["notice"]


@pytest.mark.parametrize("command", ["stop_kernel", "restart_kernel"])
def test_a_stop_that_cannot_forget_is_an_error(session: Session, home: Path, command: str) -> None:
    session.prints("x = 1")
    session.call("sleep_kernel")
    with failing(home, "DELETE ON last_snapshots"), pytest.raises(Refused, match="could not be cleared"):
        session.call(command)
    session.call(command)
    assert "NameError" in session.run("x")["error"]


def test_the_note_of_a_loss_outlasts_a_failed_write(session: Session, model: Model, home: Path) -> None:
    session.prints("numbers = (n for n in [1])")
    session.call("sleep_kernel")
    with failing(home, "INSERT ON messages WHEN NEW.content LIKE '%now gone%'"):
        assert session.ask("Use them")["status"] == "failed"
    model.says("Done.")
    session.ask("Use them")
    assert json.dumps(model.requests[-1]).count("now gone: numbers") == 1


def test_variables_stay_if_they_cannot_pass_to_a_new_sandbox(session: Session, home: Path, tmp_path: Path) -> None:
    session.prints("x = 5")
    (tmp_path / "new").mkdir()
    (home / "store/snapshots").write_text("in the way")
    session.call("set_workspace", path=str(tmp_path / "new"))
    assert "still in the kernel" in session.run("x")["error"]
    (home / "store/snapshots").unlink()
    assert session.prints("print(x)") == "5"


def test_lost_state_in_a_library_is_named_with_its_cell(session: Session, model: Model) -> None:
    session.put({"site-packages/tracker.py": "def init(name):\n    open(name, 'w').close()\n"})
    session.prints("import sys\nsys.path.append('site-packages')\nimport tracker")
    session.prints("x = 1\ntracker.init('run')")
    kernel = session.call("sleep_kernel")
    assert kernel["unsaved"] == ["tracker.init('run')"]
    assert kernel["unsaved_entries"] == [session.every("list_notebook")[1]["entry_id"]]
    model.says(fence("x"), "Done.")
    session.ask("Go on")
    assert "now gone: tracker.init('run')" in json.dumps(model.requests[-1])
    session.call("run_cells", entry_ids=kernel["unsaved_entries"])
    assert status(session)["unsaved"] == []


def test_a_wake_does_not_let_an_import_empty_a_file(session: Session) -> None:
    session.put({"site-packages/rig.py": "open('results.txt', 'w').close()\n"})
    session.prints("import sys\nsys.path.append('site-packages')\nimport rig\nprint(1, file=open('results.txt', 'a'))")
    session.call("sleep_kernel")
    assert session.prints("print(open('results.txt').read())") == "1"
    assert status(session)["unsaved"] == ["rig"]
    assert "would have changed results.txt" in status(session)["notice"]


def test_a_fork_and_a_replay_have_the_sessions_hash_seed(session: Session) -> None:
    expected = session.prints("print(hash('gene'))\nopen('order.txt', 'w').write(str({f'g{n}' for n in range(40)}));")
    assert Session(session.app, session.call("fork_session")).prints("print(hash('gene'))") == expected
    assert session.call("reproduce", path="order.txt")["verdict"] == "identical"
