"""`assay web` without a browser: its guards, path prefixes, resumed connections, uploads and downloads."""

import hashlib
import io
import os
import random
import re
import signal
import socket
import stat
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from harness.client import BINARY, PATIENCE_S, App, Json, app_environment, refused, stream, until
from harness.proxy import Proxy
from harness.web_server import WebServer
from harness.web_tab import Tab

Start = Callable[..., WebServer]
PAGE = b"<!doctype html><title>Assay</title>"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
GOING_AWAY = 1001


@pytest.fixture
def environment(home: Path, tmp_path: Path) -> dict[str, str]:
    (tmp_path / "ui/assets").mkdir(parents=True)
    (tmp_path / "ui/index.html").write_bytes(PAGE)
    (tmp_path / "ui/assets/app.js").write_text("start()")
    return app_environment(home, ASSAY_UI_DIR=str(tmp_path / "ui"))


@pytest.fixture
def start(environment: dict[str, str], tmp_path: Path) -> Iterator[Start]:
    servers: list[WebServer] = []

    def start_one(*options: str, opens: bool = False, **env: str) -> WebServer:
        servers.append(WebServer(environment | env, tmp_path / "web.log", *options, opens=opens))
        return servers[-1]

    yield start_one
    for one in servers:
        one.kill()


@pytest.fixture
def server(start: Start) -> WebServer:
    return start()


def cookie_of(server: WebServer) -> dict[str, str]:
    return {"Cookie": server.request("GET", f"/?token={server.token}").headers["set-cookie"].split(";")[0]}


def leftovers(home: Path) -> list[Path]:
    return list(home.glob("web/*/transfer-*"))


def new_transfer(tab: Tab) -> Json:
    return dict(tab.server.api("POST", "transfers", tab=tab.id).json())


def test_the_token_opens_the_page_and_earns_a_cookie_for_its_files(server: WebServer, tmp_path: Path) -> None:
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{64}", server.address)
    for path in ["/", "/?token=", f"/?token={server.token[:-1]}", "/index.html", "/assets/app.js"]:
        assert server.request("GET", path).status == 401
    page = server.request("GET", f"/?token={server.token}")
    assert (page.status, page.body) == (200, PAGE)
    assert (page.headers["referrer-policy"], page.headers["cache-control"]) == ("no-referrer", "no-store")
    rules = set(page.headers["content-security-policy"].split("; "))
    assert {"default-src 'none'", "script-src 'self'", "connect-src 'self'", "frame-ancestors 'none'"} <= rules
    assert "HttpOnly" in page.headers["set-cookie"] and server.token not in page.headers["set-cookie"]

    cookie = {"Cookie": f"other=caf\xe9; {cookie_of(server)['Cookie']}"}
    script = server.request("GET", "/assets/app.js", cookie)
    assert (script.body, script.headers["content-type"]) == (b"start()", "text/javascript")
    (tmp_path / "private.txt").write_text("not a page")
    for path in ["/../private.txt", "/%2e%2e/private.txt", f"/{tmp_path.as_posix()}/private.txt", "/assets"]:
        assert server.request("GET", path, cookie).status == 404


def test_neither_the_cookie_nor_an_address_opens_the_api(server: WebServer) -> None:
    cookie, tab = cookie_of(server), Tab(server)
    value, transfer = cookie["Cookie"].split("=")[1], new_transfer(tab)["id"]
    headers = cookie | {"assay-token": value, "Sec-WebSocket-Protocol": f"assay, token.{value}"}
    routes = {
        "GET": ["folders", f"tabs/{tab.id}"],
        "POST": ["tabs", "transfers", f"transfers/{transfer}/pack"],
        "PUT": [f"transfers/{transfer}"],
        "DELETE": [f"transfers/{transfer}"],
    }
    for method, paths in routes.items():
        assert {server.request(method, f"/api/{path}?token={server.token}", headers).status for path in paths} == {401}
    assert server.request("GET", f"/api/tabs/{tab.id}/socket?received=0", headers | UPGRADE).status == 401


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:7000", "http://127.0.0.1:7000", 101),
        ("localhost:7000", "http://localhost:7000", 101),
        ("[::1]:7000", "http://[::1]:7000", 101),
        ("hub.test", "https://hub.test", 101),
        ("localhost:7000", "https://hub.test", 101),
        ("localhost:7000", "http://localhost:7001", 403),
        ("hub.test", "https://hub.test:8443", 403),
        ("localhost:7000", "null", 403),
        ("localhost:7000", "https://other.test", 403),
        ("other.test", "http://other.test", 403),
        ("localhost.other.test", "http://localhost.other.test", 403),
        ("other.test@localhost", "http://other.test@localhost", 400),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(start: Start, host: str, origin: str, status: int) -> None:
    server = start("--allow-host", "hub.test")
    tab = server.api("POST", "tabs").json()["tab"]
    headers = {"Host": host, "Origin": origin, "Sec-WebSocket-Protocol": f"assay, token.{server.token}"}
    reply = server.request("GET", f"/api/tabs/{tab}/socket?received=0", headers | UPGRADE)
    assert reply.status == status and server.token not in str(reply)
    assert server.request("GET", f"/?token={server.token}", headers).status == (200 if status == 101 else status)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for the browser replaces xdg-open")
def test_the_token_is_in_no_command_line_log_or_cell(start: Start, home: Path, tmp_path: Path) -> None:
    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/opened\n')
    opener.chmod(0o755)
    server = start(opens=True, PATH=f"{tmp_path}:{os.environ['PATH']}", DISPLAY=":none")
    argument = until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text(), "the browser")
    launch_page = Path(str(argument).strip())
    assert server.token not in str(argument) and server.address in launch_page.read_text()
    assert stat.S_IMODE(launch_page.stat().st_mode) == 0o600

    tab = Tab(server)
    session = tab.call("create_session")["session_id"]
    code = f"import os; print(dict(os.environ)); print(open({str(launch_page)!r}).read())"
    cell = tab.call("run_repl", session_id=session, code=code)["cell"]
    assert "PATH" in stream(cell) and cell["status"] == "error" and server.token not in str(cell)
    server.process.terminate()
    assert server.process.wait(PATIENCE_S) == 0
    assert [path for path in home.rglob("*") if path.is_file() and server.token.encode() in path.read_bytes()] == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no sandbox")
def test_a_token_that_is_printed_to_a_file_is_hidden_from_cells(
    app: App, environment: dict[str, str], tmp_path: Path
) -> None:
    (folder := tmp_path / "study").mkdir()
    session = app.create(workspace=str(folder))
    session.run("x = 5")
    with (folder / "nohup.out").open("w") as printed:
        server = subprocess.Popen([BINARY, "web", "--no-open"], env=environment, stdout=printed)
    try:
        token = until(lambda: (folder / "nohup.out").read_text().partition("?token=")[2].strip(), "the address")
        cell = session.run("print(x); print(open('nohup.out').read())")
        assert stream(cell).startswith("5") and token not in str(cell)
        assert token not in str(session.run("print(host.read_file('nohup.out'))"))
    finally:
        server.kill()
        server.wait()


def test_what_stops_a_start_is_named(environment: dict[str, str], tmp_path: Path) -> None:
    def failure(*options: str, **env: str) -> str:
        command = [BINARY, "web", "--no-open", *options]
        done = subprocess.run(command, env=environment | env, capture_output=True, text=True, timeout=PATIENCE_S)
        assert done.returncode != 0 and done.stdout == ""
        return done.stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"port {port}" in failure("--port", port)
    assert "index.html" in failure(ASSAY_UI_DIR=str(tmp_path / "nowhere"))
    assert "--allow-host" in failure("--allow-host", "https://hub.test/")
    assert "--base-path" in failure("--base-path", "/a b/{c}")


@pytest.mark.parametrize("strips", [True, False])
def test_it_works_under_a_prefix(start: Start, strips: bool) -> None:
    prefix = "/user/ada@lab/proxy/7000/"
    server = start() if strips else start("--base-path", prefix)
    with closing(Proxy(server.port, prefix, strips)) as proxy:
        page = server.request("GET", f"{prefix}?token={server.token}", port=proxy.port)
        assert page.body == PAGE and "Path" not in page.headers["set-cookie"]
        cookie = {"Cookie": page.headers["set-cookie"].split(";")[0]}
        assert server.request("GET", f"{prefix}assets/app.js", cookie, port=proxy.port).body == b"start()"
        assert Tab(server, f"127.0.0.1:{proxy.port}{prefix}").call("list_sessions")["items"] == []
    if not strips:
        assert urlsplit(server.address).path == prefix
        assert server.request("GET", f"{prefix[:-1]}?token=a").headers["location"] == f"{prefix}?token=a"
        assert server.request("GET", f"{prefix}api/folders").status == 401


def test_a_resumed_tab_gets_each_event_and_reply_once(server: WebServer) -> None:
    with closing(Proxy(server.port)) as proxy:
        tab, witness = Tab(server, f"127.0.0.1:{proxy.port}/"), Tab(server)
        session = tab.call("create_session")["session_id"]
        proxy.drops_replies = True
        running = tab.send("run_repl", session_id=session, code="print('é' * 200_000)")
        while not any(event["type"] == "notebook_cell_finished" for event in witness.events):
            witness.read_frame()
        proxy.cut()
        proxy.restore()
        assert tab.connect() == 2
        assert stream(tab.reply(running)["cell"]).strip() == "é" * 200_000
    shared = min(len(tab.events), len(witness.events))
    assert tab.events[:shared] == witness.events[:shared]
    assert [event["type"] for event in tab.events].count("notebook_cell_finished") == 1


def test_a_tab_that_cannot_be_resumed_ends(server: WebServer) -> None:
    tab = Tab(server)
    tab.received = 99
    with pytest.raises(ConnectionClosed):
        tab.connect()
    until(lambda: server.api("GET", f"tabs/{tab.id}").status == 404, "the tab to end")


def test_a_request_past_the_limit_is_refused_and_the_tab_goes_on(server: WebServer) -> None:
    tab = Tab(server)
    with refused("limit", "64 MiB"):
        tab.call("create_session", name="x" * (65 << 20))
    assert tab.call("list_sessions")["items"] == []


def test_it_shares_a_running_backend_and_leaves_its_kernels_alone(app: App, start: Start) -> None:
    session = app.create()
    session.prints("x = 41")
    server = start()
    assert stream(Tab(server).call("run_repl", session_id=session.id, code="x += 1; print(x)")["cell"]) == "42\n"
    server.process.terminate()
    server.process.wait(PATIENCE_S)
    assert session.prints("print(x)") == "42"


@pytest.mark.skipif(os.name == "nt", reason="it sends SIGINT")
def test_ctrl_c_closes_the_port_although_the_backend_goes_on(server: WebServer, home: Path) -> None:
    tab = Tab(server)
    other = App(home, "--attach")
    try:
        session = other.create()
        server.process.send_signal(signal.SIGINT)
        with pytest.raises(ConnectionClosed):
            while True:
                tab.read_frame()
        assert session.prints("print(6 * 7)") == "42"
        with pytest.raises(ConnectionError):
            server.api("POST", "tabs")
        other.quit()
    finally:
        other.discard()
    assert server.process.wait(PATIENCE_S) == 0


def test_it_starts_a_backend_when_the_one_that_it_shared_is_killed(app: App, start: Start) -> None:
    session = app.create()
    server = start()
    tab = Tab(server)
    app.discard()
    until(lambda: server.api("GET", f"tabs/{tab.id}").status == 404, "the tab to end")
    until(lambda: server.api("POST", "tabs").status == 200, "a new backend")
    assert stream(Tab(server).call("run_repl", session_id=session.id, code="print(6 * 7)")["cell"]) == "42\n"


def test_an_upload_is_copied_in_however_large_and_then_removed(start: Start, home: Path) -> None:
    server = start(ASSAY_LINK_ABOVE_BYTES="1000")
    tab = Tab(server)
    session, transfer = tab.call("create_session"), new_transfer(tab)
    route, content = f"transfers/{transfer['id']}", random.Random(0).randbytes(9 << 20)
    for offset in (0, 5 << 20, 5 << 20):
        piece = io.BytesIO(content[offset : offset + (5 << 20)])
        assert server.api("PUT", route, piece, path="study/raw/é 1.bin", offset=offset).status == 204
    assert server.api("PUT", route, path="study/empty/").status == 204
    paths = [str(Path(transfer["folder"], "study"))]
    added = tab.call("add_files", session_id=session["session_id"], paths=paths, always_copy=True)
    assert added["files"] == ["study/raw/é 1.bin"]
    server.api("DELETE", route)
    until(lambda: not leftovers(home), "the upload to be removed")
    copy = Path(session["workspace"], "study")
    assert hashlib.sha256((copy / "raw/é 1.bin").read_bytes()).digest() == hashlib.sha256(content).digest()
    assert (copy / "empty").is_dir()


def test_a_bad_upload_is_refused(server: WebServer, tmp_path: Path) -> None:
    tab = Tab(server)
    route = f"transfers/{new_transfer(tab)['id']}"
    for path in ["../escaped", "a/../../escaped", str(tmp_path / "escaped"), ""]:
        assert server.api("PUT", route, b"x", path=path).json()["kind"] == "invalid"
    assert not list(tmp_path.rglob("escaped"))
    assert "piece is missing" in server.api("PUT", route, b"x", path="a", offset=5).json()["message"]
    assert server.api("PUT", "transfers/unknown", b"x", path="a").status == 404
    assert "to spare" in server.api("POST", "transfers", tab=tab.id, bytes=1 << 60).json()["message"]


def test_a_closed_tab_and_a_killed_server_leave_nothing(start: Start, home: Path) -> None:
    first = start()
    closed, staying = Tab(first), Tab(first)
    new_transfer(closed)
    kept = Path(new_transfer(staying)["folder"])
    closed.socket.close(GOING_AWAY)
    until(lambda: leftovers(home) == [kept], "the closed tab's folder to be removed")
    start()
    assert kept.exists(), "its server is still running"
    first.kill()
    start()
    assert leftovers(home) == []


def test_an_export_is_downloaded_once_and_several_files_come_as_a_zip(server: WebServer, home: Path) -> None:
    tab = Tab(server)
    session = tab.call("create_session")["session_id"]
    figure = "from PIL.Image import linear_gradient; print(617 * 2); linear_gradient('L')"
    tab.call("run_repl", session_id=session, code=figure)

    def download(name: str, expected_name: str) -> bytes:
        transfer = new_transfer(tab)
        tab.call("export_report", session_id=session, path=str(Path(transfer["folder"], name)))
        assert server.api("POST", f"transfers/{transfer['id']}/pack").json() == {"name": expected_name}
        link = f"/downloads/{transfer['id']}"
        assert server.request("GET", link).status == 401
        reply = server.request("GET", link, cookie_of(server))
        assert unquote(reply.headers["content-disposition"]) == f"attachment; filename*=UTF-8''{expected_name}"
        assert reply.headers["content-type"] == "application/octet-stream"
        assert server.request("GET", link, cookie_of(server)).status == 404
        return reply.body

    assert b"1234" in download("étude 1.html", "étude 1.html")
    with zipfile.ZipFile(io.BytesIO(download("study.md", "study.zip"))) as archive:
        assert b"1234" in archive.read("study.md")
        assert any(re.fullmatch(r"study_files/.+\.png", name) for name in archive.namelist())
    until(lambda: not leftovers(home), "the exports to be removed")


def test_folders_are_listed_to_choose_from(server: WebServer, tmp_path: Path) -> None:
    for name in ["b", "A", ".hidden"]:
        (tmp_path / "lab" / name).mkdir(parents=True)
    (tmp_path / "lab/notes.txt").touch()
    listing = server.api("GET", "folders", path=tmp_path / "lab").json()
    assert ([one["name"] for one in listing["folders"]], listing["parent"]) == (["A", "b"], str(tmp_path))
    assert "notes.txt" in server.api("GET", "folders", path=tmp_path / "lab/notes.txt").json()["message"]
