"""`%autoreload`: before each cell, reloads the user's modules that changed, and updates what was taken from them."""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from .. import cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call

_INSTALLED = (sys.prefix + os.sep + "lib", os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
_stamps: dict[str, int] = {}
# Every earlier version of each function and class, since a cell may hold any of them.
_versions: dict[tuple[str, str], list[Any]] = {}


def autoreload(call: Call) -> None:
    if is_following():
        cell.before.remove(_reload_changed)
        cell.after.remove(_note_new)
    if call.line in ("0", "off"):
        return
    if call.line not in ("", "now"):
        follow_cells()
    _reload_changed()


def is_following() -> bool:
    return _reload_changed in cell.before


def follow_cells() -> None:
    cell.before.append(_reload_changed)
    cell.after.append(_note_new)
    _note_new()


def _users_modules() -> list[tuple[ModuleType, int]]:
    found = []
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        if path and path.endswith(".py") and not path.startswith(_INSTALLED) and "-packages" not in path:
            with suppress(OSError):
                found.append((module, os.stat(path).st_mtime_ns))
    return found


def _note_new() -> None:
    for module, stamp in _users_modules():
        _stamps.setdefault(module.__name__, stamp)


def _reload_changed() -> None:
    for module, stamp in _users_modules():
        if _stamps.setdefault(module.__name__, stamp) != stamp:
            _stamps[module.__name__] = stamp
            try:
                _reload(module)
            except Exception as error:
                print(f"Could not reload {module.__name__}: {type(error).__name__}: {error}", file=sys.stderr)


def _reload(module: ModuleType) -> None:
    for name, value in vars(module).items():
        if isinstance(value, (type, FunctionType)) and value.__module__ == module.__name__:
            _versions.setdefault((module.__name__, name), []).append(value)
    # Cached bytecode is dated to the second, and would hide a quick edit.
    with suppress(OSError):
        os.remove(vars(module).get("__cached__") or "")
    importlib.reload(module)
    for name, value in vars(module).items():
        for old in _versions.get((module.__name__, name), []):
            _update(old, value)


def _update(old: Any, new: Any) -> None:
    if isinstance(old, FunctionType) and isinstance(new, FunctionType):
        for name in ("__code__", "__defaults__", "__kwdefaults__", "__doc__"):
            with suppress(ValueError):
                setattr(old, name, getattr(new, name))
    elif isinstance(old, type) and isinstance(new, type) and old is not new:
        for name, member in vars(new).items():
            if isinstance(member, FunctionType) and isinstance(vars(old).get(name), FunctionType):
                _update(vars(old)[name], member)
            elif not hasattr(member, "__objclass__"):
                with suppress(AttributeError, TypeError):
                    setattr(old, name, member)
