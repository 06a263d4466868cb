"""A disk that is full, read-only or gone."""

import os
import random
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import client
from harness.client import PATIENCE_S, App, Refused, stream, until
from harness.fakes import Held, assert_every_call_answered, call, tool_results
from harness.store import backups, contents

NO_ROOM = "(?i)disk is full|no space left|free some"


class Disk:
    """A small tmpfs at `path`, in a mount namespace that lasts as long as `holder`. The app is started inside."""

    def __init__(self, path, holder):
        self.path = path
        self.enter = ["nsenter", "--target", str(holder.pid), "--user", "--mount", "--preserve-credentials"]
        self._root = Path(f"/proc/{holder.pid}/root")

    def seen(self, path):
        """How the test reaches a path of the app's."""
        return self._root / Path(path).relative_to("/")

    def remount(self, mode):
        subprocess.run([*self.enter, "mount", "-o", f"remount,bind,{mode}", self.path], check=True)

    @contextmanager
    def full(self, spare=0, name="ballast"):
        ballast = self.seen(self.path / name)
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            while file.write(bytes(2**20)):
                pass
        os.truncate(ballast, ballast.stat().st_size - spare)
        yield
        ballast.unlink()


@pytest.fixture
def disk(tmp_path, monkeypatch):
    path = tmp_path / "small-disk"
    path.mkdir()
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("a small disk needs Linux's unshare and nsenter")
    mount = 'mount -t tmpfs -o size=128m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a tmpfs")
        made, program = Disk(path, holder), tmp_path / "assay-inside"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([*made.enter, client.BINARY])} "$@"\n')
        program.chmod(0o755)
        monkeypatch.setattr(client, "BINARY", str(program))
        yield made


@pytest.fixture
def home(disk):
    return disk.path / "home"


@pytest.fixture
def study(session):
    session.call("save_text", path="notes.txt", text="old")
    session.run("kept = 1")
    return session


def fails(session, words, method, **params):
    """Whether the call is refused or its outcome is an error, the user is told the cause."""
    with pytest.raises(Refused, match=words):
        reply = session.call(method, **params)
        raise Refused({"message": reply.get("cell", reply).get("error") or f"It went well: {reply}"})


def test_a_full_disk_refuses_each_change_and_keeps_the_old_copy(study, disk, home, tmp_path):
    app, workspace, exports = study.app, disk.seen(study.workspace), disk.path / "exports"
    (tmp_path / "drop.bin").write_bytes(random.Random(1).randbytes(100_000))
    disk.seen(exports).mkdir()
    app.call("update_settings", token_budget=111)
    changes = [
        ("save_text", {"path": "notes.txt", "text": "new" * 10_000}),
        ("add_files", {"paths": [str(tmp_path / "drop.bin")]}),
        ("export_session", {"path": str(exports / "one.assay")}),
        ("export_notebook", {"path": str(exports / "one.ipynb")}),
        ("export_report", {"path": str(exports / "one.html")}),
        ("sleep_kernel", {}),
        ("run_repl", {"code": "print('x' * 100_000)"}),
    ]
    for method, params in changes[2:5]:
        study.call(method, **params)
    before = contents(workspace), contents(disk.seen(exports)), disk.seen(home / "config.toml").read_bytes()
    with disk.full():
        for method, params in changes:
            fails(study, NO_ROOM, method, **params)
        with pytest.raises(Refused, match=NO_ROOM):
            app.call("update_settings", token_budget=222)
        assert app.call("get_settings")["token_budget"] == 111 and study.every("list_cells")
    assert (contents(workspace), contents(disk.seen(exports)), disk.seen(home / "config.toml").read_bytes()) == before
    for method, params in changes:
        study.call(method, **params)
    assert app.call("update_settings", token_budget=222)["token_budget"] == 222
    assert study.prints("print(kept, len(open('notes.txt').read()))") == "1 30000"


def test_a_disk_that_fills_during_a_cell_a_sleep_or_a_turn(study, disk, model):
    fill = "with open('big.bin', 'wb', 0) as file:\n    while True: file.write(bytes(4096))"
    with disk.full(spare=500_000):
        fails(study, NO_ROOM, "run_repl", code=fill)
    disk.seen(study.workspace / "big.bin").unlink()
    study.run("import os\nnoise = os.urandom(5_000_000)")
    with disk.full(spare=2_000_000):
        fails(study, NO_ROOM, "sleep_kernel")
    with disk.full(spare=500_000):
        fails(study, NO_ROOM, "run_repl", code="print('y' * 900_000)")
    until(lambda: stream(study.every("list_cells")[-1]) == "y" * 900_000 + "\n", "the output to be saved after all")
    summary = Held("Too late.")
    model.says([call("llm", prompt="Summarise"), call("list_dir", path=".")], summary)
    asked = study.send("run_message", text="A question")
    summary.wait_until_asked()
    with disk.full(), pytest.raises(Refused, match=NO_ROOM):
        summary.release()
        asked.result(PATIENCE_S)
    model.says("Going on.")
    assert study.ask("Go on")["answer"] == "Going on."
    assert_every_call_answered(model.requests[-1])
    assert [event["turn"]["status"] for event in study.events("turn_finished")] == ["failed", "completed"]
    until(lambda: all(attempt["terminal_state"] for attempt in study.every("list_attempts")), "the late outcomes")
    assert study.prints("print(kept, len(noise))") == "1 5000000"


def test_a_full_disk_is_not_taken_for_damage(study, disk, home, launch):
    study.app.quit()
    with disk.full():
        environment = client.app_environment(home)
        tried = subprocess.run([client.BINARY, "serve"], input="", env=environment, capture_output=True, text=True)
        assert tried.returncode == 0 or "disk" in tried.stderr.replace("small-disk", ""), tried.stderr
    app = launch()
    assert app.call("store_status")["set_aside"] is None and app.open(study.id).prints("print(kept)") == "1"


def test_a_backup_does_not_take_the_last_of_the_disk(app, disk, home, launch):
    app.create()
    app.quit()
    shutil.rmtree(disk.seen(home / "store/backups"), ignore_errors=True)
    with disk.full(spare=8 << 20):
        launch()
        until(lambda: "no room for a backup" in client.log_text(disk.seen(home)), "the backup to be put off")
        assert backups(disk.seen(home)) == []


@pytest.fixture
def visitor(disk, model, tmp_path):
    """A session that works in a folder on the small disk, with the data folder elsewhere."""
    disk.seen(disk.path / "study").mkdir()
    disk.seen(disk.path / "study/a.csv").write_text("n\n1\n")
    (tmp_path / "drop.txt").write_text("dropped")
    app = App(tmp_path / "home", **model.environment())
    yield app.create(workspace=str(disk.path / "study"))
    app.discard()


def test_a_read_only_workspace_can_be_read(visitor, disk, model, tmp_path):
    disk.remount("ro")
    assert visitor.prints("print(open('a.csv').read().split())") == "['n', '1']"
    assert visitor.call("preview_table", path="a.csv")["rows"] == [["1"]]
    fails(visitor, "(?i)read-only", "run_repl", code="open('b.txt', 'w')")
    fails(visitor, "(?i)read-only", "save_text", path="a.csv", text="new")
    fails(visitor, "(?i)read-only", "add_files", paths=[str(tmp_path / "drop.txt")])
    model.says(call("write_file", path="b.txt", content="x"), "It is read-only.")
    assert visitor.ask("Write")["status"] == "completed"
    assert "read-only" in tool_results(model.requests[-1])[0].lower()
    disk.remount("rw")
    visitor.call("save_text", path="a.csv", text="new")
    visitor.call("restart_kernel")
    assert visitor.prints("print(open('b.txt', 'w').write('x'))") == "1"


def test_a_workspace_that_vanishes_and_returns(visitor, disk, model, tmp_path):
    visitor.run("kept = 1")
    versions, folder = visitor.every("list_artifacts"), disk.seen(visitor.workspace)
    away = folder.rename(folder.with_name("away"))
    fails(visitor, "study", "run_repl", code="open('b.txt', 'w')")
    fails(visitor, "study", "save_text", path="a.csv", text="new")
    fails(visitor, "study", "add_files", paths=[str(tmp_path / "drop.txt")])
    assert not folder.exists() and visitor.every("list_cells")
    away.rename(folder)
    assert visitor.prints("print(kept, open('a.csv').read().split())") == "1 ['n', '1']"
    assert visitor.every("list_artifacts") == versions


RUNAWAY = "with open('runaway', 'wb', 0) as file:\n    while True: file.write(bytes(4096))"


@pytest.mark.parametrize("then", ["goes on", "quits", "is killed"])
def test_the_session_that_filled_the_disk_can_be_deleted(study, disk, launch, then):
    other = study.app.create()
    with suppress(Refused):
        study.run(RUNAWAY)
    app = study.app
    if then != "goes on":
        app.quit() if then == "quits" else app.discard()
        with suppress(OSError):  # What the app gave back as it ended is taken too.
            disk.seen(study.workspace / "more").write_bytes(bytes(20 << 20))
        app = launch()
        assert len(app.open(study.id).every("list_cells")) == 2
    app.open(study.id).call("delete_session")
    assert app.open(other.id).prints("print(open('new', 'wb').write(bytes(20 << 20)))") == str(20 << 20)


def test_each_kind_of_thing_can_be_deleted_on_a_disk_that_stays_full(study, disk, home, launch):
    disk.seen(home / "caches/unused").mkdir(parents=True)
    disk.seen(home / "caches/unused/fonts").write_bytes(bytes(50_000))
    entry = study.every("list_notebook")[0]
    study.app.quit()
    with disk.full():
        session = launch(XDG_DATA_HOME=str(disk.path / "share")).open(study.id)
        for method, params in [("trash_file", {"path": "notes.txt"}), ("delete_cell", {"entry_id": entry["entry_id"]})]:
            with disk.full(name=method):
                session.call(method, **params)
        with disk.full(name="prune"):
            assert session.app.call("get_disk_use")["prunable"] >= 50_000
            assert session.app.call("prune")["prunable"] == 0
        assert not disk.seen(study.workspace / "notes.txt").exists() and session.every("list_notebook") == []


def test_a_history_larger_than_the_free_space_can_be_deleted(app, disk, home):
    kept, session = app.create(), app.create()
    for size in [7_000_000, *[100_000] * 200]:
        session.call("insert_cell", code="#" * size)
    with disk.full():
        session.call("delete_session")
        assert [one["session_id"] for one in app.every("list_sessions")] == [kept.id]
