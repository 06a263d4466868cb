"""Paths to objects inside modules, such as `mpmath.mp.dps`, and checks of whether a module is the user's."""

from __future__ import annotations

import os
import sys

from .. import startup
from . import effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Union

    # A place starts with a top-level module's name. Each later step is an attribute's name, a 1-tuple with an item's
    # key, or an empty tuple for a call with no arguments.
    Place = tuple[Union[str, tuple[object, ...]], ...]

ModuleType = type(sys)
ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes))
CONTAINERS = (dict, list, set)
_MAX_PLAIN_ITEMS = 1000
_STANDARD = os.path.dirname(os.__file__) + os.sep
_WORKER = os.path.dirname(os.path.dirname(__file__)) + os.sep


def resolve(place: Place, may_import: bool = True) -> Any:
    """Returns the object at a place. Raises `ImportError`, `AttributeError` or `LookupError` if there is none."""
    name = str(place[0])
    found: Any = effects.import_safely(name) if may_import else sys.modules[name]
    for step in place[1:]:
        if isinstance(step, tuple):
            found = found[step[0]] if step else found()
        elif not isinstance(found, ModuleType) or step in vars(found):
            found = getattr(found, step)
        elif (inner := f"{found.__name__}.{step}") in sys.modules or not may_import:
            found = sys.modules[inner]
        elif hasattr(found, step):
            found = getattr(found, step)
        else:
            found = effects.import_safely(inner)
    return found


def to_source(place: Place) -> str:
    return "".join(f".{step}" if isinstance(step, str) else f"[{step[0]!r}]" if step else "()" for step in place)[1:]


def is_plain(value: Any, depth: int = 4) -> bool:
    """Whether the value is a number, a string or the like, or a small container of those."""
    kind = type(value)
    if kind in ATOMS:
        return True
    if not depth or kind not in (dict, list, set, tuple, frozenset) or len(value) > _MAX_PLAIN_ITEMS:
        return False
    return all(is_plain(part, depth - 1) for part in (value.items() if kind is dict else value))


def is_standard(name: str) -> bool:
    module = sys.modules.get(name.partition(".")[0])
    path = getattr(module, "__file__", None) or _STANDARD
    is_namespace = hasattr(module, "__path__") and path is _STANDARD
    return path.startswith(_STANDARD) and "-packages" not in path and not is_namespace


def is_user_module(name: object) -> bool:
    """Whether the module is the user's own, or a package with no file whose folder is in the workspace."""
    module = sys.modules.get(str(name))
    folders = {os.path.join(parent, str(name)) for parent in (startup.workspace, startup.folder)}
    return bool(user_module_file(module)) or (
        not getattr(module, "__file__", None) and not folders.isdisjoint(getattr(module, "__path__", ()))
    )


def user_module_file(module: object) -> str | None:
    """Returns the module's file, unless the module is installed or is part of Python or the worker."""
    path = vars(module).get("__file__") if type(module) is ModuleType else None
    if not isinstance(path, str) or "-packages" in path or path.startswith((_STANDARD, _WORKER)):
        return None
    return os.path.join(startup.folder, path)
