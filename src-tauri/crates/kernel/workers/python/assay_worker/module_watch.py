"""Notices before each cell which of the user's own modules have changed on disk, and has them reloaded."""

from __future__ import annotations

import os
import sys
import time

from . import imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Optional

    # A file's modification time and size. None stands for code that is known to be older than its file.
    Stamp = Optional[tuple[int, int]]

# With more modules than this, their files are looked at once a second at most, so that cells stay quick.
_MANY_MODULES = 100
_NOT_THE_USERS = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)

reloads = True
# For each of the user's modules, its file and the stamp of the code that the kernel has.
watched: dict[str, tuple[str, Stamp]] = {}
_reported: dict[str, Stamp] = {}
_checked_at = 0.0


def watch_imported() -> None:
    """Starts watching the user's modules among those that were imported since the last call."""
    while imports.requested:
        name, imported_at = imports.requested.popitem()
        watch(name, imported_at)


def watch(name: str, imported_at: float = float("inf")) -> None:
    module = sys.modules.get(name)
    path = object.__getattribute__(module, "__dict__").get("__file__") if type(module) is type(sys) else None
    if type(path) is str and path.endswith(".py") and "-packages" not in path and not path.startswith(_NOT_THE_USERS):
        stamp = _stamp(path)
        # A file that was saved after its import, while the cell still ran, is already out of date.
        was_saved_since = stamp is not None and imported_at < stamp[0] <= time.time_ns()
        watched[name] = (path, None if was_saved_since else stamp)


def mark_changed(name: str) -> None:
    if name in watched:
        watched[name] = (watched[name][0], None)


def changed() -> dict[str, Stamp]:
    """Returns the new stamp of each changed module. One whose file is gone keeps its code."""
    found: dict[str, Stamp] = {}
    for name, (path, loaded) in watched.items():
        stamp = _stamp(path)
        if stamp != loaded and stamp is not None and name in sys.modules:
            found[name] = stamp
    return found


def before_cell() -> None:
    global _checked_at
    if len(watched) > _MANY_MODULES:
        if time.monotonic() - _checked_at < 1:
            return
        _checked_at = time.monotonic()
    check(reloads)


def check(reload: bool) -> None:
    stamps = changed()
    if stamps and reload:
        with imports.standard:
            from .module_reload import reload_with_dependents
        reload_with_dependents(stamps)
        return
    for name, stamp in stamps.items():
        if _reported.get(name) != stamp:
            _reported[name] = stamp
            print(f"[{name} has changed, and the kernel has its old code. %autoreload loads the new.]", file=sys.stderr)


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
