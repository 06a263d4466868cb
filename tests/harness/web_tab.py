"""A client of `assay web` that speaks the page's protocol over a WebSocket, without a browser."""

from __future__ import annotations

import itertools
import json
from typing import Any

from websockets.sync.client import connect
from websockets.typing import Subprotocol

from harness.client import PATIENCE_S, Json, Refused
from harness.web_server import WebServer

PIECE = 1 << 16


class Tab:
    """`base` is the address of the page, without its scheme, if that is a proxy's."""

    def __init__(self, server: WebServer, base: str | None = None) -> None:
        self.server, self.base = server, base or f"127.0.0.1:{server.port}/"
        self.id: str = server.api("POST", "tabs").json()["tab"]
        self.events: list[Json] = []
        self.received = 0
        self._replies: dict[int, Json] = {}
        self._ids = itertools.count(1)
        self._partial = ""
        self.connect()

    def connect(self) -> int:
        """Returns how many of this tab's frames the server has."""
        address = f"ws://{self.base}api/tabs/{self.id}/socket?received={self.received}"
        protocols = [Subprotocol("assay"), Subprotocol(f"token.{self.server.token}")]
        opening = connect(address, subprotocols=protocols, proxy=None, max_queue=None, ping_interval=None)
        self.socket = opening.__enter__()  # The server's end closes it.
        return int(self.socket.recv(PATIENCE_S))

    def send(self, method: str, /, **params: Any) -> int:
        number = next(self._ids)
        text = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        for start in range(0, len(text), PIECE):
            self.socket.send(("+" if start + PIECE < len(text) else ".") + text[start : start + PIECE])
        return number

    def reply(self, number: int) -> Json:
        while number not in self._replies:
            self.read_frame()
        if "error" in (message := self._replies.pop(number)):
            raise Refused(message["error"])
        return dict(message["result"])

    def call(self, method: str, /, **params: Any) -> Json:
        return self.reply(self.send(method, **params))

    def read_frame(self) -> None:
        frame = str(self.socket.recv(PATIENCE_S))
        if frame.isdigit():
            self.socket.send(str(self.received))
            return
        self.received += 1
        self._partial += frame[1:]
        if frame[0] == ".":
            message, self._partial = json.loads(self._partial), ""
            if "id" in message:
                self._replies[message["id"]] = message
            else:
                self.events.append(message["params"])
