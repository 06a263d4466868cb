"""Paths to what lives in a module, such as `mpmath.mp.dps`, and the tests that say whose code a module is."""

from __future__ import annotations

import os
import sys

from .. import origin
from . import effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Union

    # A top-level module's name, and then attributes' names and, as tuples of one, the keys of items.
    # An empty tuple is a call with no arguments.
    Place = tuple[Union[str, tuple[object, ...]], ...]

ModuleType = type(sys)
ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes))
CONTAINERS = (dict, list, set)
_MAX_PLAIN_ITEMS = 1000
_STANDARD = os.path.dirname(os.__file__) + os.sep
_WORKER = os.path.dirname(os.path.dirname(__file__)) + os.sep


def resolve(place: Place, may_import: bool = True) -> Any:
    """Raises `ImportError`, `AttributeError` or `LookupError` if nothing is there."""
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


def spell(place: Place) -> str:
    return "".join(f".{step}" if isinstance(step, str) else f"[{step[0]!r}]" if step else "()" for step in place)[1:]


def is_plain(value: Any, depth: int = 4) -> bool:
    """Whether it is a number, a text or the like, or a small container of those."""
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


def is_users(name: object) -> bool:
    """Whether the module is the user's own, or a package with no file whose folder is in the workspace."""
    module = sys.modules.get(str(name))
    folder = os.path.join(origin.workspace, str(name))
    return bool(users_file(module)) or (
        not getattr(module, "__file__", None) and folder in getattr(module, "__path__", ())
    )


def users_file(module: object) -> str | None:
    """The file of a module that is neither installed nor part of Python or the worker."""
    path = vars(module).get("__file__") if type(module) is ModuleType else None
    if not isinstance(path, str) or "-packages" in path or path.startswith((_STANDARD, _WORKER)):
        return None
    return os.path.join(origin.workspace, path)
