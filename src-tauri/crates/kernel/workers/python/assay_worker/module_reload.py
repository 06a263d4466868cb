"""Reloads the user's changed modules, and updates the functions and classes that were taken from them."""

from __future__ import annotations

import ast
import gc
import sys
import time
from contextlib import suppress
from importlib.util import resolve_name
from types import FunctionType
from typing import Any

from . import module_watch, namespace
from .state import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .module_watch import Stamp

# Every earlier version of each function and class, since a cell may hold any of them.
_versions: dict[tuple[str, str], list[Any]] = {}
# The files that were out of date after the last failure, and its cause. Nothing is tried again until they change.
_last_failure: tuple[dict[str, Stamp], str] = ({}, "")


def reload_with_dependents(changed: dict[str, Stamp]) -> None:
    """A module that imports a changed one is reloaded too, since it may have copied or computed values from it."""
    global _last_failure
    if changed != _last_failure[0]:
        _last_failure = ({}, "")
        if cause := _reload_in_turn(_in_import_order(changed)):
            _last_failure = (module_watch.changed(), cause)
    if _last_failure[1]:
        print(f"[{_last_failure[1]}]", file=sys.stderr)


def _reload_in_turn(names: list[str]) -> str | None:
    """Stops at the first failure, and returns its cause."""
    for name in names:
        module_watch.mark_changed(name)
    reloaded = []
    cause = None
    for name in names:
        try:
            _reload(name)
        except (Exception, SystemExit) as error:
            cause = f"Could not reload {name}, so the kernel still has old code. {type(error).__name__}: {error}"
            break
        reloaded.append(name)
    if reloaded:
        print(f"[Reloaded {', '.join(reloaded)}.]", file=sys.stderr)
    return cause


def _in_import_order(changed: dict[str, Stamp]) -> list[str]:
    """Returns the changed modules and those that import them, each after the ones that it imports."""
    needs = {name: _imported_by(name) for name in module_watch.watched if name in sys.modules}
    affected = set(changed)
    while more := {name for name, needed in needs.items() if name not in affected and needed & affected}:
        affected |= more
    ordered: list[str] = []

    def visit(name: str) -> None:
        if name in affected:
            affected.remove(name)
            for needed in sorted(needs[name]):
                visit(needed)
            ordered.append(name)

    for name in sorted(affected):
        visit(name)
    return ordered


def _imported_by(name: str) -> set[str]:
    """Returns the names that the module's import statements could stand for."""
    found: set[str] = set()
    with suppress(OSError, SyntaxError, ValueError, ImportError):
        with open(module_watch.watched[name][0], "rb") as file:
            tree = ast.parse(file.read())
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), sys.modules[name].__package__)
                inner = (f"{base}.{alias.name}" for alias in node.names)
                found.update(module if module in sys.modules else base for module in inner)
    return found


def _reload(module_name: str) -> None:
    members = vars(sys.modules[module_name])
    before = dict(members)
    defined = {
        name: value
        for name, value in members.items()
        if isinstance(value, (type, FunctionType)) and value.__module__ == module_name
    }
    path = module_watch.watched[module_name][0]
    read_at = time.time_ns()
    # `importlib.reload` would search for the file anew, and could take bytecode that hides an edit in the same second.
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    # What the file no longer defines must not stay usable.
    for name in defined:
        del members[name]
    try:
        exec(code, members)
    except BaseException:
        members.update(before)
        raise
    module_watch.watch(module_name, read_at)
    for name, old in defined.items():
        _versions.setdefault((module_name, name), []).append(old)
        if name in members:
            _replace(old, members[name])
    for name, value in members.items():
        for old in _versions.get((module_name, name), []):
            _update(old, value)
    _report_copied_values(module_name, before)


def _replace(old: object, new: object) -> None:
    """Points variables and instances at the new function or class, so that `isinstance` and pickle go on working."""
    variables = namespace.variables
    variables.update({name: new for name, value in list(variables.items()) if value is old})
    if isinstance(old, type) and isinstance(new, type):
        for instance in gc.get_referrers(old):
            if type(instance) is old:
                with suppress(TypeError):
                    object.__setattr__(instance, "__class__", new)


def _report_copied_values(module_name: str, before: dict[str, Any]) -> None:
    """`from module import NAME` copies a value. A variable that only looks like such a copy must not be changed."""
    members = vars(sys.modules[module_name])
    same = (name for name in namespace.public_names() if name in before and namespace.variables[name] is before[name])
    copied = [name for name in same if name in members and _differs(before[name], members[name])]
    if copied:
        print(f"[To get the new {', '.join(copied)}, run the import from {module_name} again.]", file=sys.stderr)


def _differs(old: object, new: object) -> bool:
    return old != new if places.is_plain(old) and places.is_plain(new) else old is not new


def _update(old: Any, new: Any) -> None:
    if isinstance(old, FunctionType) and isinstance(new, FunctionType) and old is not new:
        for name in ("__code__", "__defaults__", "__kwdefaults__", "__doc__"):
            with suppress(ValueError):
                setattr(old, name, getattr(new, name))
        # A decorator's wrapper keeps its code, and holds the function that was edited.
        _update(vars(old).get("__wrapped__"), vars(new).get("__wrapped__"))
    elif isinstance(old, type) and isinstance(new, type) and old is not new:
        for name, member in vars(new).items():
            if isinstance(member, FunctionType) and isinstance(vars(old).get(name), FunctionType):
                _update(vars(old)[name], member)
            elif not hasattr(member, "__objclass__"):
                with suppress(AttributeError, TypeError):
                    setattr(old, name, member)
