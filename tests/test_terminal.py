"""The user's terminal, through the API: a real shell that only its own client can reach."""

import base64
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from harness import consent
from harness.client import alive, refused, until
from harness.consent import git, make_repository, put

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it types commands of a Unix shell")
project, start = consent.project, consent.start
BASH = shutil.which("bash")


class Terminal:
    def __init__(self, session):
        self.app = session.app
        self.opened = session.call("open_terminal", columns=200, rows=24)
        self.id = self.opened["terminal_id"]
        self.unread = b""
        self.exit_code = None

    def call(self, method, **params):
        return self.app.call(f"{method}_terminal", terminal_id=self.id, **params)

    def read(self):
        output = self.call("read")
        self.unread += base64.b64decode(output["base64"])
        self.exit_code = output["exit_code"]

    def expect(self, pattern):
        def match():
            if not (found := re.search(pattern.encode(), self.unread, re.S)):
                assert self.exit_code is None, self.unread
                self.read()
            return found

        found = until(match, f"{pattern!r} in the terminal")
        self.unread = self.unread[found.end() :]
        return found[found.re.groups].decode().replace("\r\n", "\n").strip()

    def run(self, command):
        """The marks are printed in two parts, so that the command's echo does not hold them."""
        self.call("write", text=f"printf '<%s' '<'; {command}; printf '>%s' '>'\r")
        return self.expect("<<(.*?)>>")

    def process(self):
        return psutil.Process(int(self.run("echo $$")))


@pytest.mark.parametrize("shell", ["bash", "zsh", "sh"])
def test_the_shell_has_the_sessions_environment_and_commits(shell, user_home, project, launch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    make_repository(project)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project / ".venv"], check=True)
    put(project, {".venv/bin/activate": "touch sourced", "notes.txt": "three"})
    startup = f"export PATH={sys.exec_prefix}/bin:$PATH OWN_TOKEN=mine\n"
    put(user_home, {".bashrc": startup, ".bash_profile": startup, ".zshrc": startup})
    keys = {"ASSAY_API_KEY": "planted", "OPENAI_API_KEY": "planted"}
    app = launch(HOME=str(user_home), SHELL=shutil.which(shell), ASSAY_PYTHON="", **keys)
    session = app.create(workspace=str(project))
    terminal = Terminal(session)

    assert terminal.opened["shell"] == shell and terminal.opened["notes"] == []
    where = terminal.run("pwd; command -v python; echo $VIRTUAL_ENV").split()
    assert where == [str(project.resolve() / path) for path in ("", ".venv/bin/python", ".venv")]
    variables = terminal.run("env")
    assert "planted" not in variables and "_ASSAY" not in variables and not (project / "sourced").exists()
    assert shell == "sh" or "OWN_TOKEN=mine" in variables
    terminal.run("git -c user.name=a -c user.email=a@example.org commit -qam '第三 é'")
    assert git(project, "log", "-1", "--format=%s") == "第三 é\n"
    terminal.call("resize", columns=91, rows=17)
    assert terminal.run("stty size") == "17 91"

    put(project, {".venv/bin/git": ""})
    second = Terminal(session)
    assert ".venv/bin/git" in second.opened["notes"][0] and ".venv" not in second.run(
        "echo $PATH $VIRTUAL_ENV"
    ).replace(sys.exec_prefix, "")
    assert session.state() == "none"


def test_keys_stay_in_order_and_a_flood_waits_to_be_read(user_home, launch):
    session = launch(HOME=str(user_home), SHELL=BASH).create()
    terminal = Terminal(session)
    digits = "".join(map(str, range(300)))
    for key in f"echo {digits} > typed\r":
        session.app.send("write_terminal", terminal_id=terminal.id, text=key)
    assert terminal.run("cat typed") == digits

    terminal.call("write", text="touch began; seq 200000; touch ended; exit 7\r")
    until((session.workspace / "began").exists, "the flood to begin")
    assert Terminal(session).run("echo other") == "other" and not (session.workspace / "ended").exists()
    while terminal.exit_code is None:
        terminal.read()
    assert terminal.exit_code == 7 and "\r\n".join(map(str, range(1, 200001))).encode() in terminal.unread

    with refused("limit", "16 MiB"):
        terminal.call("write", text="x" * (16 * 2**20 + 1))
    with refused("invalid", "0 columns"):
        terminal.call("resize", columns=0, rows=1)
    terminal.call("close")
    with refused("not_found", "no such terminal"):
        terminal.call("read")


def test_only_its_client_reaches_it_and_nothing_is_kept(user_home, home, launch, attach):
    app = launch(HOME=str(user_home), SHELL=BASH, ASSAY_LOG="trace")
    terminal = Terminal(app.create())
    other = attach()
    for method in ("read", "write", "resize", "close"):
        with refused("not_found", "another client"):
            other.call(f"{method}_terminal", terminal_id=terminal.id, text="exit\r", columns=9, rows=9)
    assert terminal.run("echo for-my-eyes") == "for-my-eyes"
    other.quit()
    app.quit()
    kept = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    kept.append(str(app.events + other.events).encode())
    assert not any(word.encode() in data for data in kept for word in ("for-my-eyes", terminal.id))


def test_a_shell_ends_with_its_tab_its_client_and_the_app(user_home, launch, attach):
    app = launch(HOME=str(user_home), SHELL="/bin/sh")
    session = app.create()
    client = attach()
    closed, stubborn, of_app = (Terminal(session) for _ in range(3))
    of_client = Terminal(client.open(session.id))
    shells = {terminal: terminal.process() for terminal in (closed, stubborn, of_client, of_app)}

    stubborn.run("trap '' HUP")
    for terminal in (closed, stubborn):
        terminal.call("write", text="touch half-typed")
        terminal.expect("half-typed")
        waiting = app.send("read_terminal", terminal_id=terminal.id)
        terminal.call("close")
        assert not alive(shells[terminal]) and waiting.result()

    of_client.call("write", text="sleep 1000\r")
    [job] = until(shells[of_client].children, "the job to start")
    client.kill()
    until(lambda: not alive(shells[of_client]) and not alive(job), "the client's shell and its job to end")
    assert alive(shells[of_app])
    app.kill()
    until(lambda: not alive(shells[of_app]), "the shell to end with the app")
    assert not (session.workspace / "half-typed").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's sandboxes")
def test_a_cell_cannot_open_the_terminal(start):
    session = start(SHELL=BASH)
    session.app.allow = True
    terminal = Terminal(session)
    device = terminal.run("tty")
    for mode in ("rb", "wb"):
        assert re.match("FileNotFoundError|PermissionError", session.run(f"open({device!r}, {mode!r})")["error"])
    assert session.run(f"host.read_terminal({terminal.id!r})")["status"] == "error"
