"""An exception as Python would print it, without the worker's own frames."""

from __future__ import annotations

import linecache
import os
import sys
import traceback

from . import sources

_WORKER = os.path.dirname(__file__) + os.sep
MAX_PART = 10_000
MAX_PARTS = 200


def describe(error: BaseException) -> dict[str, list[str]]:
    sources.publish(linecache)
    # For `%debug` and `pdb.pm()`.
    vars(sys).update(last_type=type(error), last_value=error, last_exc=error, last_traceback=error.__traceback__)
    if isinstance(error, SyntaxError) and error.filename in sources.cells and error.lineno and not error.text:
        error.text = linecache.getline(error.filename, error.lineno)
    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    while pending:
        link = pending.pop()
        link.stack[:] = _users_frames(link.stack)
        linked = [link.__cause__, link.__context__, *(getattr(link, "exceptions", None) or ())]
        pending += [other for other in linked if other is not None]
    parts = [_shorten(part.removesuffix("\n")) for part in report.format()]
    if len(parts) > MAX_PARTS:
        half = MAX_PARTS // 2
        parts[half:-half] = [f"  ... {len(parts) - 2 * half} frames left out ..."]
    return {"traceback": parts}


def _users_frames(stack: list[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """Before the first line of a cell there is only machinery, such as the event loop."""
    first = next((n for n, frame in enumerate(stack) if frame.filename in sources.cells), 0)
    ours = bool(stack) and stack[0].filename.startswith(_WORKER)
    kept = stack[first:] if ours else stack
    return [frame for frame in kept if not frame.filename.startswith((_WORKER, "<frozen importlib"))]


def _shorten(part: str) -> str:
    return part if len(part) <= MAX_PART else f"{part[:MAX_PART]} ... ({len(part) - MAX_PART:,} more characters)"
