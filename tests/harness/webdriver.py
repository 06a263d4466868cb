"""The W3C WebDriver protocol, spoken to a driver program that starts the app or a browser."""

from __future__ import annotations

import http.client
import json
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from harness.client import PATIENCE_S, Json, end, until

ELEMENT_ID = "element-6066-11e4-a52e-4f735466cecf"  # Fixed by the protocol.


class Key:
    """The protocol's codes for keys that have no character."""

    BACKSPACE = "\ue003"
    TAB = "\ue004"
    ENTER = "\ue006"
    SHIFT = "\ue008"
    CONTROL = "\ue009"
    ALT = "\ue00a"
    PAGE_DOWN = "\ue00f"
    ESCAPE = "\ue00c"
    END = "\ue010"
    HOME = "\ue011"
    LEFT = "\ue012"
    UP = "\ue013"
    RIGHT = "\ue014"
    DOWN = "\ue015"
    DELETE = "\ue017"
    F1 = "\ue031"
    F2 = "\ue032"
    F6 = "\ue036"


class DriverError(RuntimeError):
    """An error reply. `code` is its name, such as "stale element reference"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class ScriptError(DriverError):
    """A script threw in the page. That is no fault of the driver, so it earns a test no second try."""


class Driver:
    def __init__(self, program: str, capabilities: Json, env: dict[str, str], log: Path) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [program, f"--port={self._port}"],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._prefix = ""
        try:
            until(self._listens, f"{program} to listen", PATIENCE_S)
            wanted = {"alwaysMatch": capabilities}
            self._prefix = "/session/" + self.command("POST", "/session", {"capabilities": wanted})["sessionId"]
        except Exception as error:
            self.close()
            raise AssertionError(f"{program} opened no window. Its output:\n{log.read_text()[-4000:]}") from error

    def command(self, method: str, path: str, body: Json | None = None) -> Any:
        """Sends any command. `path` is the part after /session/{id}."""
        with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE_S)) as link:
            payload = json.dumps(body or {}) if method == "POST" else None
            link.request(method, self._prefix + path, payload, {"Content-Type": "application/json"})
            response = link.getresponse()
            value = json.load(response)["value"]
        if response.status >= 400:
            kind = ScriptError if value["error"] == "javascript error" else DriverError
            raise kind(value["error"], value.get("message", ""))
        return value

    def descendants(self) -> list[psutil.Process]:
        """All that the driver started: for the desktop app, also WebKit's processes and the kernels."""
        return [] if self._process.poll() is not None else psutil.Process(self._process.pid).children(recursive=True)

    def close(self) -> None:
        """Kills the app and all that it started. Its exit handlers do not run."""
        started = self.descendants()
        self._process.kill()
        self._process.wait()
        end(started)

    def _listens(self) -> bool:
        assert self._process.poll() is None, "the driver ended"
        with suppress(ConnectionError):
            self.command("GET", "/status")
            return True
        return False
