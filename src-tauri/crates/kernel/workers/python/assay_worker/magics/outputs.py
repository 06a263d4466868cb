"""`%%capture`, and the magics that show their body, such as `%%html`."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from .. import cell, display, evaluate, namespace, streams
from .call import Call

_MIMES = {"svg": "image/svg+xml", "js": "application/javascript", "javascript": "application/javascript"}


def show(call: Call) -> None:
    mime = _MIMES.get(call.name, f"text/{call.name.lower()}")
    display.publish_display_data({mime: call.code(), "text/plain": call.code()})


class Captured:
    """What a cell printed and displayed. Calling it shows that."""

    def __init__(self) -> None:
        self.stdout = self.stderr = ""
        self.frames: list[dict[str, Any]] = []

    @property
    def outputs(self) -> list[SimpleNamespace]:
        return [SimpleNamespace(**frame["output"]) for frame in self.frames if "output" in frame]

    def __str__(self) -> str:
        return self.stdout

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)
        for frame in self.frames:
            display.send(frame)

    __call__ = show


def capture(call: Call) -> None:
    words = call.words()
    captured = Captured()
    with ExitStack() as stack:
        for name in (word for word in words if not word.startswith("-")):
            stack.callback(namespace.variables.__setitem__, name, captured)
        for descriptor, name in ((1, "stdout"), (2, "stderr")):
            if f"--no-{name}" not in words:
                stack.enter_context(_redirected(descriptor, captured, name))
        if "--no-display" not in words:
            display.captures.append(captured.frames)
            stack.callback(display.captures.pop)
        value = evaluate.run_fragment(call.code(), "captured code")
        if value is not None:
            display.result(value, cell.revision)
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].show()


@contextmanager
def _redirected(descriptor: int, captured: Captured, name: str) -> Iterator[None]:
    """Redirects the file descriptor itself, to capture the output of C code and child processes too."""
    with tempfile.TemporaryFile() as file:
        streams.flush()
        saved = os.dup(descriptor)
        try:
            os.dup2(file.fileno(), descriptor)
            yield
        finally:
            streams.flush()
            os.dup2(saved, descriptor)
            os.close(saved)
            file.seek(0)
            setattr(captured, name, file.read().decode(errors="replace"))
