"""Keeps each cell's text where tracebacks, warnings and `inspect` look for it."""

from __future__ import annotations

import sys

cells: dict[str, str] = {}


def register(filename: str, code: str) -> None:
    cells[filename] = code
    if "linecache" in sys.modules:
        _cache(sys.modules["linecache"], filename)


def fill_linecache(linecache: object) -> None:
    """Fills `linecache`, when it is first imported or has been cleared."""
    for filename in list(cells):
        _cache(linecache, filename)


def lines(code: str) -> list[str]:
    """Splits lines as Python's parser does. `splitlines` would also split at form feeds and the like."""
    return code.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _cache(linecache: object, filename: str) -> None:
    code = cells[filename]
    # An entry with no modification time is never removed by `checkcache`.
    getattr(linecache, "cache", {})[filename] = len(code), None, [line + "\n" for line in lines(code)], filename
