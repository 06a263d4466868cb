"""Finds the objects whose identity matters: those that a library also holds, and those inside the user's containers."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import code, journal, libraries, places

if TYPE_CHECKING:
    from .places import Place

_MAX_VISITS = 200_000
_LONG = 1000


class Reference:
    """Is loaded as the object that a module holds."""

    def __init__(self, place: Place) -> None:
        self._place = place

    def __reduce__(self) -> tuple[Any, ...]:
        return places.resolve, (self._place,)


def reachable(roots: Iterable[object]) -> list[Any]:
    """What the roots hold through containers and instances of the user's classes, and the roots themselves."""
    seen: dict[int, object] = {}
    pending: list[Any] = list(roots)
    for value in pending:
        kind = type(value)
        if kind in places.ATOMS or id(value) in seen:
            continue
        seen[id(value)] = value
        if issubclass(kind, dict):
            parts: Any = dict.values(value)
        elif kind in (list, tuple):
            parts = value
        elif kind is SimpleNamespace or (code.is_own(kind.__module__) and not issubclass(kind, type)):
            parts = getattr(value, "__dict__", {}).values()
        else:
            continue
        # A long container that starts with a number or a text is taken to hold data only.
        if len(pending) < _MAX_VISITS and (len(parts) < _LONG or type(next(iter(parts))) not in places.ATOMS):
            pending += parts
    return list(seen.values())


def held_by_libraries(variables: dict[str, object]) -> dict[str, tuple[Place, object]]:
    """The variables that are a library's own object, such as `mp` after `from mpmath import mp`."""
    found = {}
    for name, value in variables.items():
        kind = type(value)
        if kind in places.ATOMS or issubclass(kind, (ModuleType, FunctionType, type)) or code.is_own(kind.__module__):
            continue
        place = journal.state.aliases.get(name) or journal.starred_place(name)
        if not (place and holds(place, value)):
            has_plain_state = hasattr(value, "__dict__") and places.is_plain(vars(value))
            place = module_globals(kind).get(id(value)) if has_plain_state else None
        if place and not code.is_own(str(place[0])) and (place, journal.VALUE) not in journal.state.assignments:
            is_mutable = kind in places.CONTAINERS or (hasattr(value, "__dict__") and not hasattr(value, "__name__"))
            if is_mutable and not journal.is_kept_otherwise(place):
                found[name] = place, value
    return found


def module_globals(kind: type) -> dict[int, Place]:
    """The instances of a class that its module holds. Any module may hold a bare `object` as a marker."""
    names = sorted(sys.modules) if kind is object else [str(kind.__module__)]
    found: dict[int, Place] = {}
    for name in names:
        if not code.is_own(name) and type(module := sys.modules.get(name)) is ModuleType:
            for key, value in list(vars(module).items()):
                if type(value) is kind:
                    found.setdefault(id(value), (*name.split("."), key))
    return found


def state_of(value: Any) -> Any:
    """Of an instance, only the plain attributes: the others are the library's machinery."""
    if type(value) in places.CONTAINERS:
        return libraries.contents_of(value)
    return {name: member for name, member in vars(value).items() if places.is_plain(member)}


def restore_state(value: Any, state: Any) -> None:
    if type(value) in places.CONTAINERS:
        libraries.refill(value, state)
        return
    for name, member in state.items():
        present = vars(value).get(name)
        if type(present) is type(member) and type(member) in places.CONTAINERS:
            libraries.refill(present, member)
        else:
            vars(value)[name] = member


def holds(place: Place, value: object) -> bool:
    with suppress(Exception):
        return places.resolve(place, may_import=False) is value
    return False
