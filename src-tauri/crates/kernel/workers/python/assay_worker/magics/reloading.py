"""`%autoreload`: before each cell, reloads the user's changed modules and updates the objects imported from them."""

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
_modified_times: dict[str, int] = {}
# Every earlier version of each function and class, since a cell may hold any of them.
_versions: dict[tuple[str, str], list[Any]] = {}


def autoreload(call: Call) -> None:
    if is_enabled():
        cell.before.remove(_reload_changed)
        cell.after.remove(_record_new_modules)
    if call.line in ("0", "off"):
        return
    if call.line not in ("", "now"):
        enable()
    _reload_changed()


def is_enabled() -> bool:
    return _reload_changed in cell.before


def enable() -> None:
    cell.before.append(_reload_changed)
    cell.after.append(_record_new_modules)
    _record_new_modules()


def _user_modules() -> list[tuple[ModuleType, int]]:
    found = []
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        if path and path.endswith(".py") and not path.startswith(_INSTALLED) and "-packages" not in path:
            with suppress(OSError):
                found.append((module, os.stat(path).st_mtime_ns))
    return found


def _record_new_modules() -> None:
    for module, modified_time in _user_modules():
        _modified_times.setdefault(module.__name__, modified_time)


def _reload_changed() -> None:
    for module, modified_time in _user_modules():
        if _modified_times.setdefault(module.__name__, modified_time) != modified_time:
            _modified_times[module.__name__] = modified_time
            try:
                _reload(module)
            except Exception as error:
                print(f"Could not reload {module.__name__}: {type(error).__name__}: {error}", file=sys.stderr)


def _reload(module: ModuleType) -> None:
    for name, value in vars(module).items():
        if isinstance(value, (type, FunctionType)) and value.__module__ == module.__name__:
            _versions.setdefault((module.__name__, name), []).append(value)
    # Cached bytecode records its source's time in whole seconds, so it would hide a quick edit.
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
