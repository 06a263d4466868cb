"""Kernels sleep, wake and recover. What each language can save is in the state cases."""

import json
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import PATIENCE_S, WAITS, App, Json, Session, refused, until
from harness.fakes import Model, fence

Launch = Callable[..., App]
NOISE = "import random\nnoise = random.Random(1).randbytes(24_000_000)"
# Its save and its load go on until they are given up, or the file is there.
SLOW = """import time, os
class Slow:
    def __reduce__(self):
        while not os.path.exists('save'): time.sleep(0.02)
        return eval, ("[__import__('time').sleep(0.02) for _ in iter(int, 1)]",)
slow = Slow()"""


def status(session: Session) -> Json:
    return session.call("kernel_status")


def chunks(home: Path) -> list[Path]:
    return sorted((home / "store/snapshots").glob("*"))


def stored(home: Path) -> int:
    return sum(path.stat().st_size for path in chunks(home))


def follows(session: Session) -> list[int | None]:
    return [attempt["follows"] for attempt in session.every("list_attempts")]


def await_progress(app: App, transfer: str) -> None:
    until(lambda: any(e["type"] == "snapshot_progress" and e["transfer"] == transfer for e in app.events), transfer)


def await_notice(session: Session, words: str) -> None:
    until(lambda: words in (status(session)["notice"] or ""), f"a notice with {words!r}")
    assert session.state() == "running"


@pytest.mark.parametrize(("language", "make", "show"), [("python", "x = 41", "print(x)"), ("r", "x <- 41", "cat(x)")])
def test_variables_outlast_a_quit(launch: Launch, language: str, make: str, show: str) -> None:
    session = launch().create()
    session.prints(make, language)
    session.app.quit()
    session = launch().open(session.id)
    assert session.state(language) == "asleep"
    session.app.assert_no_sidecar()
    assert session.prints(show, language) == "41"
    assert follows(session) == [None, 1]


def test_a_sleeper_holds_no_lock_and_no_old_cell_runs(launch: Launch) -> None:
    session = launch().create()
    session.prints("x = 1\nprint('ran', file=open('runs', 'a'), flush=True)")
    assert session.call("sleep_kernel")["state"] == "asleep"
    other = launch().open(session.id)
    assert other.call("start_kernel")["state"] == "running"
    assert other.prints("print(x, open('runs').read())") == "1 ran"


def test_a_quit_interrupts_the_cell_and_saves(launch: Launch) -> None:
    session = launch().create()
    session.send("run_repl", code=f"x = 7\nopen('begun', 'w').close()\n{WAITS}")
    until((session.workspace / "begun").exists, "the cell")
    session.app.quit()
    assert launch().open(session.id).prints("print(x)") == "7"


@pytest.mark.parametrize("command", ["stop_kernel", "restart_kernel"])
def test_a_stop_forgets_and_frees_the_disk(session: Session, home: Path, command: str) -> None:
    session.prints("x = 1")
    session.call("sleep_kernel")
    assert chunks(home)
    assert session.call(command)["snapshot"] is None
    assert "NameError" in session.run("x")["error"]
    assert follows(session) == [None, None]
    until(lambda: not chunks(home), "the sweep")


def test_the_unsaved_are_named_with_their_entries_until_made_again(session: Session) -> None:
    make = "numbers = (n for n in range(3))"
    session.prints(make)
    session.prints("x = 1\nnumbers")
    kernel = session.call("sleep_kernel")
    assert kernel["unsaved"] == ["numbers"]
    assert kernel["unsaved_entries"] == [session.every("list_notebook")[0]["entry_id"]]
    session.prints("x")
    assert status(session)["unsaved"] == ["numbers"]
    session.prints(make)
    assert status(session)["unsaved"] == []


def test_the_model_hears_only_of_what_was_lost(session: Session, model: Model) -> None:
    model.says(fence("kept = 1\ngone = (n for n in [1])"), "Done.", fence("print(kept)"), "Done.")
    session.ask("Make them")
    session.call("sleep_kernel")
    session.ask("Use them")
    sent = json.dumps(model.requests[-1])
    assert sent.count("except these, now gone: gone") == 1
    assert "variables and imports are gone" not in sent


def test_an_idle_kernel_sleeps_unless_it_has_a_reason(session: Session) -> None:
    session.prints(f"import subprocess, sys\nchild = subprocess.Popen([sys.executable, '-c', {WAITS!r}])")
    session.app.call("update_settings", sleep_after_s=1, sleep_limit_bytes=1_000_000)
    await_notice(session, "still running")
    session.prints("child.kill()\nchild.wait()\ndel child\nnumbers = (n for n in [1])")
    await_notice(session, "numbers")
    session.prints(f"del numbers\n{NOISE}")
    await_notice(session, "limit")
    session.app.call("update_settings", sleep_limit_bytes=1 << 30)
    until(lambda: session.state() == "asleep", "sleep")
    assert session.prints("print(len(noise))") == "24000000"


def test_a_crash_never_brings_an_old_snapshot_back_unasked(launch: Launch) -> None:
    session = launch().create()
    session.prints("x = 1")
    session.call("sleep_kernel")
    session.prints("x = 2")
    session.app.discard()
    session = launch().open(session.id)
    assert session.state() == "none" and status(session)["snapshot"]["size"] > 0
    assert session.call("recover_kernel")["entry_ids"] == [session.every("list_notebook")[1]["entry_id"]]
    assert session.prints("print(x)") == "1"
    assert follows(session) == [None, 1, 1]


def test_a_long_cell_is_followed_by_a_checkpoint(launch: Launch) -> None:
    session = launch(ASSAY_CHECKPOINT_AFTER_S="0").create()
    with refused("not_found", "no checkpoint"):
        session.call("recover_kernel")
    session.prints("x = 'dear'")
    assert session.run("import os\nos._exit(9)")["status"] == "error"
    assert session.call("recover_kernel")["entry_ids"] == [], "the cell that ended the kernel is not offered"
    assert session.prints("print(x)") == "dear"


def test_damage_is_reported_and_the_snapshot_kept(session: Session, home: Path) -> None:
    session.prints(NOISE)
    session.call("sleep_kernel")
    chunk = chunks(home)[3]
    whole = chunk.read_bytes()
    chunk.write_bytes(whole[::-1])
    assert "damaged" in session.run("len(noise)")["error"]
    assert session.state() == "none"
    chunk.write_bytes(whole)
    session.call("recover_kernel")
    assert session.prints("print(len(noise))") == "24000000"


def test_more_than_is_read_ahead_wakes_behind_a_slow_value(session: Session) -> None:
    session.prints(
        "import sys, time\nclass Slow:\n    def __reduce__(self): return time.sleep, (1,)\n"
        "slow = Slow()\na, b, c, d = (bytearray([n]) * (90 << 20) for n in range(4))"
    )
    session.call("sleep_kernel")
    shown = session.prints("print(a[-1], b[-1], c[-1], d[-1], len(d) >> 20, sys.getswitchinterval())")
    assert shown == "0 1 2 3 90 0.005"


def test_a_failed_save_leaves_the_kernel_running(session: Session, home: Path) -> None:
    session.prints(NOISE)
    (home / "store/snapshots").write_text("in the way")
    with refused("unavailable", "not saved"):
        session.call("sleep_kernel")
    assert session.prints("print(len(noise))") == "24000000"


def test_shifted_data_is_not_stored_twice(app: App, home: Path) -> None:
    first, second = app.create(), app.create()
    first.prints(NOISE)
    second.prints(NOISE + "\nnoise = b'shift' + noise")
    first.call("sleep_kernel")
    second.call("sleep_kernel")
    assert 24_000_000 < stored(home) < 36_000_000 and app.call("get_disk_use")["ledger"] > 24_000_000
    first.call("delete_session")
    assert second.prints("print(len(noise))") == "24000005"


def test_variables_move_with_the_workspace(session: Session, tmp_path: Path) -> None:
    session.prints("x = 5")
    (tmp_path / "new").mkdir()
    session.call("set_workspace", path=str(tmp_path / "new"))
    session.prints("print(x, file=open('x', 'w'), flush=True)")
    assert (tmp_path / "new/x").read_text() == "5\n"
    assert follows(session) == [None, 1]


def test_a_slow_save_and_a_slow_wake_can_be_skipped(session: Session) -> None:
    session.prints(SLOW)
    sleeping = session.send("sleep_kernel")
    await_progress(session.app, "saving")
    session.call("skip_snapshot")
    with refused("unavailable", "skipped"):
        sleeping.result(PATIENCE_S)
    (session.workspace / "save").touch()
    session.prints("slow")
    session.call("sleep_kernel")
    waking = session.send("run_repl", code="slow")
    await_progress(session.app, "waking")
    session.call("skip_snapshot")
    assert "NameError" in waking.result(PATIENCE_S)["cell"]["error"]
    assert status(session)["snapshot"] and follows(session) == [None, 1, None]


@pytest.mark.skipif(sys.platform == "win32", reason="asks to quit by a signal, so that the input stays open")
def test_a_slow_save_at_quit_can_be_skipped(launch: Launch) -> None:
    session = launch().create()
    session.prints(SLOW)
    session.app.process.send_signal(signal.SIGTERM)
    await_progress(session.app, "saving")
    session.send("skip_snapshot")
    assert session.app.process.wait(PATIENCE_S) == 0
    assert launch().open(session.id).state() == "none"
