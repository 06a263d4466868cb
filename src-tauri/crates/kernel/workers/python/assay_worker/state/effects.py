"""Notices when a call reaches outside the process, and stops a wake from doing so.

An audit hook cannot be removed, so it is added only once it is needed.
"""

from __future__ import annotations

import _thread
import os
import sys

from .. import origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR
_FILE_CHANGES = ("open", "os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree")
_EFFECTS = {
    **dict.fromkeys((*_FILE_CHANGES, "sqlite3.connect"), "changed a file"),
    **dict.fromkeys(("os.fork", "os.kill", "os.posix_spawn", "os.system", "subprocess.Popen"), "ran a program"),
    **dict.fromkeys(("http.client.send", "socket.bind", "socket.connect", "socket.sendto"), "used the network"),
}
# For each thread that is watched, what to do about an event.
_listeners: dict[int, Callable[[str, tuple[Any, ...]], None]] = {}
_recorded: list[str] = []
_is_hooked = False


def start_recording() -> None:
    _recorded.clear()
    _listen(_record)


def stop_recording() -> str | None:
    """What this thread did meanwhile, in words."""
    _listeners.pop(_thread.get_ident(), None)
    return _recorded[0] if _recorded else None


class Guard:
    """In this block, nothing empties, replaces or deletes a file of the workspace. `strict` forbids any effect."""

    def __init__(self, strict: bool = False) -> None:
        self._listener = _refuse_effect if strict else _refuse_destruction

    def __enter__(self) -> None:
        self._outer = _listeners.get(_thread.get_ident())
        _listen(self._listener)

    def __exit__(self, *error: object) -> None:
        del _listeners[_thread.get_ident()]
        if self._outer:
            _listen(self._outer)


def names_a_file(values: list[object]) -> bool:
    """Compiled code writes without an audit event, but has to be told where."""
    return any(isinstance(value, str) and ("://" in value or os.path.exists(value)) for value in values)


def _listen(listener: Callable[[str, tuple[Any, ...]], None]) -> None:
    global _is_hooked
    if not _is_hooked:
        _is_hooked = True
        sys.addaudithook(_on_event)
    _listeners[_thread.get_ident()] = listener


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if _listeners and event in _EFFECTS and (listener := _listeners.get(_thread.get_ident())):
        is_harmless = event == "open" and (not arguments[2] & _WRITES or isinstance(arguments[0], int))
        if not is_harmless and "__pycache__" not in str(arguments[:1]):
            listener(event, arguments)


def _is_importing() -> bool:
    """A library may fill its caches when it is first imported."""
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None


def _record(event: str, arguments: tuple[Any, ...]) -> None:
    if not _recorded and not _is_importing():
        _recorded.append(_EFFECTS[event])


def _refuse_effect(event: str, arguments: tuple[Any, ...]) -> None:
    if not _is_importing():
        raise PermissionError(f"it would have {_EFFECTS[event].replace('ran', 'run')} again")
    _refuse_destruction(event, arguments)


def _refuse_destruction(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _FILE_CHANGES or (event == "open" and not arguments[2] & os.O_TRUNC):
        return
    for target in arguments[: 2 if event == "os.rename" else 1]:
        path = "" if isinstance(target, int) else os.path.abspath(os.fsdecode(target))
        if path.startswith(origin.workspace + os.sep) and os.path.exists(path):
            raise PermissionError(f"waking it would have changed {os.path.relpath(path, origin.workspace)}")
