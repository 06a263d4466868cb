"""Recreates the open files, locks and logging handlers that a module or a library holds."""

from __future__ import annotations

import _thread
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from . import code, paths

_LOCKS: dict[type, Callable[[], object]] = {_thread.LockType: _thread.allocate_lock, _thread.RLock: _thread.RLock}  # type: ignore[attr-defined,unused-ignore]
_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)


def reduce(value: Any) -> Any:
    """Reduces an open file or a lock. Returns None for anything else."""
    kind = type(value)
    if kind in _LOCKS:
        return _LOCKS[kind], ()
    if kind not in _FILES or value.closed or not isinstance(value.name, str) or not _is_at(value, value.name):
        return None
    value.flush()
    mode = getattr(getattr(value, "buffer", value), "mode", "")
    options = {"encoding": value.encoding, "errors": value.errors} if kind is io.TextIOWrapper else None
    return reopen, (paths.portable(os.path.abspath(value.name)), mode, value.tell(), options)


def _is_at(file: Any, path: str) -> bool:
    return os.path.isfile(path) and os.path.samestat(os.fstat(file.fileno()), os.stat(path))


def reopen(path: str, mode: str, position: int, text_options: dict[str, Any] | None) -> object:
    """Opens a file at its old position. A file that had mode `w` gets `r+`, since `w` would empty it."""
    mode = mode.replace("b", "")
    mode = mode if mode == "r" or "a" in mode else "r+"
    file = open(path, mode + ("b" if text_options is None else ""), **(text_options or {}))  # noqa: SIM115
    file.seek(position)
    return file


def is_handler(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("logging"), "Handler", ()))


def reduce_handler(handler: Any) -> code.Reduced:
    """Saves a logging handler. A file handler reopens its file for appending at its next message."""
    members = {name: member for name, member in vars(handler).items() if name != "lock"}
    if "baseFilename" in members:
        members.update(baseFilename=paths.portable(members["baseFilename"]), stream=None, mode="a")
    return make_handler, (type(handler),), members, None, None, code.fill_attributes


def make_handler(kind: type) -> object:
    handler: Any = object.__new__(kind)
    sys.modules["logging"].Handler.__init__(handler)
    return handler
