"""Several clients on one backend: its socket, its events and its life."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import pytest

from harness.client import BINARY, PATIENCE_S, App, Json, Session, app_environment, refused, until

Start = Callable[..., App]
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="it uses Unix sockets or signals")
SANDBOXES = {
    "linux": [("bubblewrap", "on"), ("bubblewrap", "off"), ("landlock", "on")],
    "darwin": [("seatbelt", "on")],
}.get(sys.platform, [])


def status(app: App) -> Json:
    return app.call("backend_status")


def sockets(home: Path) -> list[Path]:
    return sorted((home / "backends").glob("*.sock"))


def flood(session: Session, mebibytes: int) -> None:
    """Causes events of about this size. Each holds the code of a cell that is never run."""
    for _ in range(mebibytes):
        session.call("insert_cell", code="x" * 2**20)


def refusal_to_attach(home: Path, **env: str) -> str:
    command = [BINARY, "serve", "--attach"]
    done = subprocess.run(
        command, env=app_environment(home, **env), input="", capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_clients_share_a_kernel_and_get_the_same_events(session: Session, attach: Start) -> None:
    session.prints("x = 41")
    guest = attach()
    shared = guest.open(session.id)
    assert shared.prints("print(x + 1)") == "42"
    assert len(shared.events("notebook_cell_finished")) == 1, "a call's events come before its reply"
    heard = list(guest.events)
    first = heard[0]["seq"]
    assert [event["seq"] for event in heard] == list(range(first, first + len(heard)))
    until(
        lambda: session.app.events[first - 1 : first - 1 + len(heard)] == heard, "the same events in the first client"
    )
    assert status(guest) == status(session.app) and status(guest)["other_clients"] == 1


def test_an_attached_client_is_refused_as_a_plain_one_is(app: App, attach: Start) -> None:
    status(app)
    guest = attach()
    guest.write(b"{not json")
    with refused("not_found", "no command"):
        guest.call("no_such_command")
    with refused("limit", "64 MiB"):
        guest.call("create_session", name="x" * 65 * 2**20)
    assert [error["code"] for error in guest.errors] == [-32700]
    assert guest.every("list_sessions") == []


def test_clients_that_start_at_once_find_one_backend(attach: Start) -> None:
    clients = [attach() for _ in range(4)]
    assert len({status(client)["backend_id"] for client in clients}) == 1


def test_a_guests_end_leaves_its_cell_running(session: Session, attach: Start) -> None:
    guest = attach()
    guest.open(session.id).start_waiting()
    guest.quit()
    until(lambda: status(session.app)["other_clients"] == 0, "the guest to leave")
    assert status(session.app)["is_working"]
    session.call("interrupt")
    assert session.prints("print('time' in globals())") == "True"


def test_a_backend_lives_until_its_last_client_leaves(
    session: Session, attach: Start, launch: Start, home: Path
) -> None:
    session.prints("x = 41")
    guest, host = attach(), session.app.process
    shared = guest.open(session.id)
    assert host.stdin
    host.stdin.close()
    until(lambda: status(guest)["other_clients"] == 0, "the first client to leave")
    assert shared.prints("x += 1\nprint(x)") == "42" and host.poll() is None
    guest.quit()
    assert host.wait(PATIENCE_S) == 0
    assert not list((home / "backends").glob("*.*"))
    assert launch().open(session.id).prints("print(x)") == "42"


@unix_only
def test_sigterm_ends_a_backend_for_all_of_its_clients(session: Session, attach: Start) -> None:
    guest = attach()
    running = guest.open(session.id).start_waiting()
    session.app.process.terminate()
    assert running.result(PATIENCE_S)["cell"]["status"] == "interrupted"
    assert (session.app.process.wait(PATIENCE_S), guest.process.wait(PATIENCE_S)) == (0, 1)


@unix_only
def test_ctrl_c_ends_a_shared_backend_only_the_second_time(app: App, attach: Start) -> None:
    status(app)
    guest = attach()
    status(guest)
    app.process.send_signal(signal.SIGINT)
    until(lambda: status(guest)["other_clients"] == 0, "the first client to leave")

    def has_ended() -> bool:
        app.process.send_signal(signal.SIGINT)
        return app.process.poll() is not None

    until(has_ended, "the backend to end")
    assert guest.process.wait(PATIENCE_S) == 1


def test_a_killed_backend_fails_open_calls_and_is_replaced(session: Session, attach: Start, home: Path) -> None:
    guest = attach()
    running = guest.open(session.id).start_waiting()
    session.app.kill()
    with refused("unavailable", "has ended"):
        running.result(PATIENCE_S)
    assert guest.process.wait(PATIENCE_S) == 1

    successor = attach()
    assert status(successor)["pid"] == successor.process.pid
    assert {path.stem for path in (home / "backends").glob("*.*")} == {status(successor)["backend_id"]}


@unix_only
def test_a_long_data_folder_has_a_private_socket_too(tmp_path: Path) -> None:
    home = tmp_path / ("long" * 40)
    first, second = App(home, "--attach"), App(home, "--attach")
    try:
        assert status(first)["backend_id"] == status(second)["backend_id"]
        (path,) = sockets(home)
        assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    finally:
        first.discard()
        second.discard()


@pytest.mark.parametrize(("sandbox", "supervisor"), SANDBOXES)
@pytest.mark.parametrize("workspace", ["of its own", "around the data folder"])
def test_no_cell_reaches_the_socket(user_home: Path, sandbox: str, supervisor: str, workspace: str) -> None:
    home = user_home / "data"
    app = App(home, ASSAY_SANDBOX=sandbox, ASSAY_SUPERVISOR=supervisor)
    try:
        app.allow = True
        if app.call("sandbox_status")["name"] != sandbox:
            pytest.skip(f"{sandbox} does not work on this computer")
        (path,) = sockets(home)
        with socket.socket(socket.AF_UNIX) as outside:
            outside.connect(str(path))
            assert "version" in json.loads(outside.makefile().readline())

        session = app.create() if workspace == "of its own" else app.create(workspace=str(user_home))
        code = f"""import os, socket
def connects(path):
    try:
        socket.socket(socket.AF_UNIX).connect(path)
    except OSError:
        return False
    return True
own = socket.socket(socket.AF_UNIX)
own_path = os.path.join(os.environ["TMPDIR"], "own.sock")
own.bind(own_path)
own.listen()
os.symlink({str(path)!r}, "link")
print(connects(own_path), connects({str(path)!r}), connects("link"))"""
        assert session.prints(code) == "True False False"
    finally:
        app.discard()


def test_the_sockets_folder_cannot_be_opened_to_cells(app: App, home: Path) -> None:
    if app.call("sandbox_status")["name"] == "none":
        pytest.skip("no sandbox works on this computer")
    (path,) = sockets(home)
    with refused("invalid", "data folder"):
        app.call("add_grant", kind="folder", target=str(path.parent))
    session = app.create(workspace=str(path.parent))
    assert session.run(f"import socket\nsocket.socket(socket.AF_UNIX).connect({str(path)!r})")["status"] != "ok"


@unix_only
def test_a_backend_of_another_version_is_named(user_home: Path) -> None:
    import fcntl

    (user_home / "backends").mkdir()
    with socket.socket(socket.AF_UNIX) as listener, (user_home / "backends/old.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        listener.bind(str(user_home / "backends/old.sock"))
        listener.listen()

        def greet() -> None:
            with listener.accept()[0] as client:
                client.sendall(b'{"version": "0.0.9", "pid": 77}\n')

        threading.Thread(target=greet, daemon=True).start()
        assert "(process 77) is Assay 0.0.9" in refusal_to_attach(user_home)


def test_a_clients_own_settings_are_refused_unless_the_backend_has_them(app: App, attach: Start, home: Path) -> None:
    backend_id = status(app)["backend_id"]
    for name in ["ASSAY_MODEL", "ASSAY_API_KEY", "ASSAY_PYTHON", "ASSAY_SANDBOX"]:
        message = refusal_to_attach(home, **{name: "something-else"})
        assert name in message and "something-else" not in message
    assert status(attach(ASSAY_MODEL="scripted"))["backend_id"] == backend_id


def test_relative_paths_start_from_the_clients_folder(
    app: App, attach: Start, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    status(app)
    (tmp_path / "study").mkdir()
    (tmp_path / "mass.txt").write_text("3700")
    monkeypatch.chdir(tmp_path)
    session = attach().create(workspace="study")
    assert session.workspace.samefile(tmp_path / "study")
    assert session.call("add_files", paths=["mass.txt"])["files"] == ["mass.txt"]
    session.call("export_notebook", path="out.ipynb")
    assert (tmp_path / "out.ipynb").is_file()
    assert session.call("read_text", path="mass.txt")["text"] == "3700"


def test_one_clients_watch_does_not_end_anothers(session: Session, attach: Start) -> None:
    session.put({"a/one": "", "b/one": ""})
    session.call("watch_files", folders=["a"])
    shared = attach().open(session.id)
    with refused("denied"):
        shared.call("watch_files", folders=["../outside"])
    session.call("watch_files", folders=["a"])
    shared.call("watch_files", folders=["b"])
    session.put({"a/two": ""})
    until(lambda: any("a" in event["folders"] for event in session.events("files_changed")), "the change in a")


def test_a_later_client_finds_a_pending_card_and_answers_it(session: Session, attach: Start) -> None:
    asking = session.send("run_repl", code="print(input('Name? '))")
    (card,) = until(lambda: session.events("input_request"), "the card")
    shared = attach().open(session.id)
    assert [request["request_id"] for request in shared.every("list_requests")] == [card["request_id"]]
    shared.call("answer_input", request_id=card["request_id"], text="Ada")
    assert asking.result(PATIENCE_S)["cell"]["status"] == "ok"
    assert session.events("request_closed")

    shared.app.inputs = ["Grace"]
    assert session.prints("print(input())").endswith("Grace")


def test_a_client_catches_up_from_a_seq(session: Session, attach: Start) -> None:
    backend_id, seen = status(session.app)["backend_id"], len(session.app.events)
    session.prints("print('while away')")
    missed = session.app.events[seen:]
    guest = attach("--backend", backend_id, "--after", str(seen))
    status(guest)
    assert guest.events[: len(missed)] == missed


@pytest.mark.parametrize("gap", ["too old", "of another backend"])
def test_a_gap_that_cannot_be_filled_is_announced(session: Session, attach: Start, gap: str) -> None:
    backend_id = "gone"
    if gap == "too old":
        backend_id = status(session.app)["backend_id"]
        flood(session, 5)
    guest = attach("--backend", backend_id, "--after", "1")
    guest.create()
    notice, following = guest.events[:2]
    assert notice["type"] == "events_missed" and following["seq"] == notice["seq"] + 1


def test_a_client_that_does_not_read_misses_events_and_stalls_nobody(session: Session, attach: Start) -> None:
    guest = attach()
    status(guest)
    psutil.Process(guest.process.pid).suspend()
    flood(session, 40)
    psutil.Process(guest.process.pid).resume()
    status(guest)
    assert "events_missed" in [event["type"] for event in guest.events]
    assert len(guest.open(session.id).events("notebook_entry_changed")) < 20
    for before, after in zip(guest.events, guest.events[1:], strict=False):
        assert after["seq"] == before["seq"] + 1 or after["type"] == "events_missed"


def test_the_first_client_loses_nothing_while_it_does_not_read(attach: Start, home: Path) -> None:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BINARY, "serve"], env=app_environment(home), **pipes) as host:
        try:
            assert host.stdin and host.stdout
            os.write(host.stdin.fileno(), b'{"id": 1, "method": "backend_status"}\n')
            host.stdout.readline()
            guest = attach()
            flood(guest.create(), 40)
            guest.quit()
            host.stdin.close()
            events = [json.loads(line)["params"] for line in host.stdout]
        finally:
            host.kill()
    assert events[: len(guest.events)] == guest.events and len(guest.events) > 40
