"""MCP: a real server over stdio and HTTP, its failures, and the file that names it."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from harness.client import PATIENCE_S, alive, refused, until
from harness.fakes import Raw, call, tool_results

SERVER = """
import asyncio, json, os, pathlib, socket, subprocess, sys, threading
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

here = pathlib.Path(__file__).parent
with open(here / "starts", "a") as starts:
    print(os.getpid(), file=starts)
server = MCPServer("lab")

@server.tool()
def freezer(sample: str) -> str:
    "Where a sample is stored."
    if sample == "lost":
        raise ToolError("nobody knows")
    return f"{sample} is on shelf nine, at -80 \\u00b0C"

@server.tool()
def list__variables() -> str:
    return json.dumps({k: v for k, v in os.environ.items() if k.startswith(("ASSAY", "LAB", "OTHER"))})

@server.tool()
async def hang() -> str:
    print("the door is stuck", file=sys.stderr, flush=True)
    threading.Event().wait()

@server.tool()
async def wait() -> str:
    (here / "waiting").touch()
    try:
        await asyncio.Event().wait()
    finally:
        (here / "cancelled").touch()

@server.tool()
def flood() -> str:
    return "x" * (17 << 20)

@server.tool()
def spawn() -> int:
    code = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(flush=True); time.sleep(600)"
    child = subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    child.stdout.readline()
    return child.pid

@server.tool()
def die() -> str:
    print("the compressor failed", file=sys.stderr, flush=True)
    os._exit(7)

if len(sys.argv) == 1:
    server.run()
else:
    import uvicorn
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
"""
FOUND = "S1 is on shelf nine, at -80 °C"


class Lab:
    """The server's script, and its entry in mcp.json."""

    def __init__(self, folder, home):
        self.folder, self.file = folder, home / "mcp.json"
        (folder / "server.py").write_text(SERVER)
        self.entry = {"command": sys.executable, "args": [str(folder / "server.py")]}
        self.listening = []
        self.save(lab=self.entry)

    def save(self, **servers):
        self.file.write_text(json.dumps({"mcpServers": servers}))

    def starts(self):
        path = self.folder / "starts"
        return [int(line) for line in path.read_text().split()] if path.exists() else []

    def listen(self, port=0):
        self.listening.append(
            subprocess.Popen([sys.executable, *self.entry["args"], str(port)], stdout=subprocess.PIPE)
        )
        return int(self.listening[-1].stdout.readline())

    def stop_listening(self):
        for process in self.listening:
            process.kill()
            process.wait()


@pytest.fixture
def lab(tmp_path, home):
    server = Lab(tmp_path, home)
    yield server
    server.stop_listening()


def use(session, model, tool, server="lab", **arguments):
    """What the model is told when it calls a tool, which the user allows."""
    session.app.allow = True
    model.says(call(f"mcp__{server}__{tool}", **arguments), "Done.")
    assert session.ask("Go on")["status"] == "completed"
    return tool_results(model.requests[-1])[-1]


def servers(app):
    return {server["name"]: server for server in app.every("list_mcp_servers")}


def test_a_tool_asks_before_its_first_use_and_starts_its_server_then(lab, session, model):
    model.says(call("mcp__lab__freezer", sample="S1"), "Done.")
    turn = session.send("run_message", text="Where is S1?")
    (asked,) = until(lambda: session.events("await_permission"), "the question")
    assert (asked["kind"], asked["target"], lab.starts()) == ("mcp", "lab/freezer", [])
    session.app.call("answer_permission", request_id=asked["request_id"], allow=True, remember=True)
    turn.result(PATIENCE_S)
    assert FOUND in tool_results(model.requests[-1])[0]
    assert "nobody knows" in use(session, model, "freezer", sample="lost")
    assert (len(session.events("await_permission")), len(lab.starts()), session.state()) == (1, 1, "none")


def test_a_program_that_only_the_shells_profile_names_is_found(lab, launch, tmp_path):
    folder, shell = tmp_path / "versions", tmp_path / "shell"
    folder.mkdir()
    (folder / "lab-server").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{lab.folder}/server.py"\n')
    shell.write_text(f'#!/bin/sh\nfor last; do :; done\nPATH="{folder}:$PATH" exec /bin/sh -c "$last"\n')
    for script in (folder / "lab-server", shell):
        script.chmod(0o755)
    lab.save(lab={"command": "lab-server"})
    assert "freezer" in launch(SHELL=str(shell)).call("test_mcp_server", name="lab")["tools"]


def test_a_server_starts_once_and_again_when_its_entry_changes(lab, app):
    checks = [app.send("test_mcp_server", name="lab") for _ in range(3)]
    assert all("freezer" in check.result(PATIENCE_S)["tools"] for check in checks)
    (first,) = map(psutil.Process, lab.starts())
    lab.save(lab=lab.entry | {"env": {"LAB_ROOM": 12}})
    app.call("test_mcp_server", name="lab")
    until(lambda: not alive(first), "the old server to end")
    assert len(lab.starts()) == 2
    app.call("delete_mcp_server", name="lab")
    app.assert_no_sidecar()


def test_a_server_gets_only_the_secrets_that_its_entry_names(lab, launch, model):
    lab.save(my__lab=lab.entry | {"env": {"LAB_KEY": "${GIVEN_KEY}", "LAB_ROOM": "${UNSET_ROOM:-12}"}})
    session = launch(GIVEN_KEY="given", OTHER_KEY="kept back").create()
    told = use(session, model, "list__variables", server="my__lab")
    assert json.loads(told) == {"LAB_KEY": "given", "LAB_ROOM": "12"}


def test_a_death_fails_that_call_alone(lab, session, model):
    told = use(session, model, "die")
    assert "the compressor failed" in told and ": 7)" in told
    assert FOUND in use(session, model, "freezer", sample="S1")


def test_a_hang_fails_that_call_alone(lab, session, model):
    lab.save(lab=lab.entry | {"timeout": 5})
    told = use(session, model, "hang")
    assert "no answer within 5 s" in told and "the door is stuck" in told
    stuck = psutil.Process(lab.starts()[0])
    assert FOUND in use(session, model, "freezer", sample="S1")
    until(lambda: not alive(stuck), "the stuck server to end")


def test_an_answer_that_is_too_large_fails_that_call_alone(lab, session, model):
    assert "16 MiB" in use(session, model, "flood")
    assert FOUND in use(session, model, "freezer", sample="S1")


def test_stopping_the_turn_cancels_the_call(lab, session, model):
    session.app.allow = True
    model.says(call("mcp__lab__wait"), "Done.")
    turn = session.send("run_message", text="Wait")
    until((lab.folder / "waiting").exists, "the call")
    session.call("cancel")
    assert turn.result(PATIENCE_S)["status"] == "cancelled"
    until((lab.folder / "cancelled").exists, "the server to hear of it")


@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_a_server_and_its_children_end_with_the_app(lab, session, model, ending):
    child = int(use(session, model, "spawn"))
    family = session.app.sidecars()
    assert {child, *lab.starts()} <= {process.pid for process in family}
    getattr(session.app, ending)()
    until(lambda: not any(map(alive, family)), "the server and its child to end")


def test_a_server_that_cannot_start_says_why(lab, app):
    for entry, words in [
        ({"command": "no-such-program"}, "no program.*full path"),
        ({"command": "python -m lab"}, 'the rest in "args"'),
        (lab.entry | {"cwd": str(lab.folder / "gone")}, "does not exist"),
        ({"command": sys.executable, "args": ["-c", "import no_such_module"]}, "No module named"),
    ]:
        lab.save(lab=entry)
        with refused("unavailable", words):
            app.call("test_mcp_server", name="lab")
    app.assert_no_sidecar()


def test_a_server_over_http_is_found_again_after_it_restarts(lab, session, model):
    port = lab.listen()
    lab.save(lab={"type": "streamable-http", "url": f"http://127.0.0.1:{port}/mcp/?key=hunter2"})
    assert FOUND in use(session, model, "freezer", sample="S1")
    told = use(session, model, "die")
    assert 'server "lab" failed' in told and "hunter2" not in told
    lab.stop_listening()
    lab.listen(port)
    assert FOUND in use(session, model, "freezer", sample="S1")


def test_headers_go_to_their_server_and_no_further(lab, launch, site, model):
    lab.save(lab={"url": f"{site.url}/mcp?key=hunter2", "headers": {"Authorization": "Bearer ${LAB_KEY}"}})
    app = launch(LAB_KEY="hunter2")
    for reply, words in [
        (Raw(b"", 401, headers={"WWW-Authenticate": "Bearer"}), "Authorization header"),
        (Raw(b"", 307, headers={"Location": model.url}), "307"),
    ]:
        site.says(reply)
        with refused("unavailable", rf"\A(?!.*hunter2).*{words}"):
            app.call("test_mcp_server", name="lab")
    assert (site.headers[0]["authorization"], model.requests) == ("Bearer hunter2", [])


def test_a_private_project_starts_no_server(lab, app, model):
    approved = [saved["name"] for saved in app.call("get_settings")["models"]]
    project = app.call("save_project", name="Patients", private=True, approved_models=approved)
    session = app.create(project_id=project["project_id"])
    assert "private" in use(session, model, "freezer", sample="S1")
    assert (lab.starts(), session.events("await_permission")) == ([], [])


TYPED = """{
  // Ours
  "theme": "dark",
  "mcpServers": {
    "lab": {"type": "stdio", "command": "uvx", "args": ["µ-lab", 8], "env": {"KEY": "hunter2"}, "note": 1, /* why */},
    "far": {"transport": "http", "url": "https://example.org/mcp", "enabled": false},
  },
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_as_people_save_it_and_keeps_what_they_wrote(home, app, encoding):
    (home / "mcp.json").write_text(TYPED, encoding, newline="\r\n")
    lab, far = servers(app).values()
    assert (lab["args"], lab["env"], lab["problem"], lab["disabled"]) == (["µ-lab", "8"], ["KEY"], None, False)
    assert (far["url"], far["problem"], far["disabled"]) == ("https://example.org/mcp", None, True)

    env = [{"name": "KEY"}, {"name": "DATA", "value": 'C:\\new "data"\n'}]
    saved = app.call("save_mcp_server", name="lab", command="npx", env=env)
    assert saved == lab | {"command": "npx", "env": ["KEY", "DATA"]}
    app.call("delete_mcp_server", name="far")
    assert servers(app) == {"lab": saved} and "hunter2" not in json.dumps(saved)
    text = (home / "mcp.json").read_text("utf-8")
    assert all(kept in text for kept in ["// Ours", '"theme": "dark"', '"note": 1', "/* why */", "hunter2"])
    assert os.name == "nt" or (home / "mcp.json").stat().st_mode & 0o077 == 0


def test_a_bad_entry_spoils_no_other(lab, app):
    bad = {
        "command": 3,
        "both": {"command": "a", "url": "https://example.org"},
        "args": {"command": "a", "args": "-m lab"},
        "sse": {"type": "sse", "url": "https://example.org/sse"},
        "https://": {"url": "file:///lab"},
        "UNSET_KEY": {"command": "a", "env": {"KEY": "${UNSET_KEY}"}},
        "ASSAY_API_KEY": {"command": "a", "args": ["${ASSAY_API_KEY}"]},
        "timeout": {"command": "a", "timeout": -1},
    }
    lab.save(**bad, lab=lab.entry)
    listed = servers(app)
    assert [word for word in bad if word not in listed[word]["problem"]] == []
    assert listed["lab"]["problem"] is None
    with refused("invalid", "never given"):
        app.call("test_mcp_server", name="ASSAY_API_KEY")


def test_a_file_that_cannot_be_read_is_never_overwritten(home, app):
    for text, words in [
        ('{"mcpServers": {\n"lab": {"command": "a"', "line"),
        ('{"lab": {"command": "a"}}', "inside"),
        ("[]", "object"),
        ("[" * 100_000, "nest"),
        (" " * (2 << 20), "1 MiB"),
    ]:
        (home / "mcp.json").write_text(text)
        with refused("invalid", f"mcp.json.*{words}"):
            app.call("save_mcp_server", name="new", command="a")
        assert (home / "mcp.json").read_text() == text


def test_settings_check_a_draft(app):
    for draft, words in [
        ({"name": "a/b", "command": "a"}, "name"),
        ({"name": "a"}, "needs"),
        ({"name": "a", "command": "a", "url": "https://example.org"}, "not both"),
        ({"name": "a", "url": "example"}, "https://"),
        ({"name": "a", "url": "https://example.org", "headers": [{"name": "Key"}]}, "a value"),
        ({"name": "a", "url": "https://example.org", "headers": [{"name": "Key", "value": "a\nb: c"}]}, "one line"),
    ]:
        with refused("invalid", words):
            app.call("save_mcp_server", **draft)
    with refused("not_found"):
        app.call("delete_mcp_server", name="a")
    app.call("save_mcp_server", name="a", command="a", args=["b"])
    moved = app.call("save_mcp_server", name="a", url="https://example.org", disabled=True)
    assert (moved["command"], moved["args"], moved["problem"]) == (None, [], None)
    with refused("denied", "switched off"):
        app.call("test_mcp_server", name="a")
