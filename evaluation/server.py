"""A client for `assay serve` that denies every request for permission."""

import itertools
import json
import queue
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any

Json = dict[str, Any]
PATIENCE_S = 60.0


class ServerError(Exception):
    """A call was refused, or Assay ended."""


class Server:
    def __init__(self, binary: str) -> None:
        # In a session of its own it outlives Ctrl+C, so that it can still delete what the run made.
        self._process = subprocess.Popen(
            [binary, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._replies: dict[int, Json] = {}
        self._ids = itertools.count(1)
        self.denied: list[str] = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self._process.stdout or ():
            self._lines.put(line)
        self._lines.put(b"")

    def send(self, method: str, /, **params: Any) -> int:
        assert self._process.stdin
        number = next(self._ids)
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        return number

    def wait(self, number: int, seconds: float = PATIENCE_S) -> Json:
        deadline = time.monotonic() + seconds
        while number not in self._replies:
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"Assay did not reply in {seconds:g} s.")
            with suppress(queue.Empty):
                self._take(self._lines.get(timeout=min(left, 1)))
        reply = self._replies.pop(number)
        if "error" in reply:
            raise ServerError(reply["error"]["message"])
        return dict(reply["result"])

    def _take(self, line: bytes) -> None:
        if not line:
            self._lines.put(line)  # Later calls find the end too.
            raise ServerError("Assay ended early. See its message above, or the logs in its data folder.")
        message = json.loads(line)
        if message.get("method") != "event":
            self._replies[message["id"]] = message
        elif (event := message["params"])["type"] == "await_permission":
            self.denied.append(event["kind"])
            self.send("answer_permission", request_id=event["request_id"], allow=False)
        elif event["type"] == "input_request":
            self.send("answer_input", session_id=event["session_id"], request_id=event["request_id"], text="")

    def call(self, method: str, /, **params: Any) -> Json:
        return self.wait(self.send(method, **params))

    def every(self, method: str, /, **params: Any) -> list[Json]:
        page = self.call(method, **params)
        items = list(page["items"])
        while page["next"] is not None:
            page = self.call(method, **params, cursor=page["next"])
            items += page["items"]
        return items

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
