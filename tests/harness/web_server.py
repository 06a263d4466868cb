"""One `assay web` process."""

from __future__ import annotations

import http.client
import json
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import psutil

from harness.client import BINARY, PATIENCE_S, end


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]  # The names are in lower case.
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class WebServer:
    """Its stderr goes to `log`. It opens a browser only with `opens`."""

    def __init__(self, env: dict[str, str], log: Path, *options: str, opens: bool = False) -> None:
        command = [BINARY, "web", *([] if opens else ["--no-open"]), *options]
        with log.open("ab") as errors:
            self.process = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        assert self.process.stdout
        self.address: str = self.process.stdout.readline().strip()
        assert self.address, f"`assay web` did not start:\n{log.read_text()[-4000:]}"
        parts = urlsplit(self.address)
        self.port = int(parts.port or 0)
        self.token = parse_qs(parts.query)["token"][0]

    def request(
        self, method: str, path: str, headers: dict[str, str] | None = None, body: Any = None, port: int | None = None
    ) -> Reply:
        """Sends exactly this, to the server or to a proxy's `port`."""
        with closing(http.client.HTTPConnection("127.0.0.1", port or self.port, timeout=PATIENCE_S)) as link:
            link.request(method, path, body, headers or {})
            reply = link.getresponse()
            return Reply(reply.status, {name.lower(): value for name, value in reply.getheaders()}, reply.read())

    def api(self, method: str, path: str, body: Any = None, /, **query: object) -> Reply:
        """A request to a route under `api/`, with the token."""
        return self.request(method, f"/api/{path}?{urlencode(query)}", {"assay-token": self.token}, body)

    def kill(self) -> None:
        """Ends it and whatever it started. Its exit handlers do not run."""
        if self.process.poll() is None:
            own = psutil.Process(self.process.pid)
            own.suspend()  # It stops at this instant, and starts nothing more.
            started = own.children(recursive=True)
            self.process.kill()
            self.process.wait()
            end(started)
        assert self.process.stdout
        self.process.stdout.close()
