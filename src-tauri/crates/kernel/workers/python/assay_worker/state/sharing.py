"""Finds the objects whose identity matters: those that a library also holds, and those inside the user's containers."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import code, journal, libraries, places

if TYPE_CHECKING:
    from .places import Place

_MAX_VISITS = 200_000
_LONG = 1000


class Reference:
    """Loads as the object that a module holds at this place."""

    def __init__(self, place: Place) -> None:
        self._place = place

    def __reduce__(self) -> tuple[Any, ...]:
        return places.resolve, (self._place,)


def reachable(roots: Iterable[object]) -> list[Any]:
    """Returns the roots and what they hold through containers, closures and instances of the user's classes."""
    seen: dict[int, object] = {}
    pending: list[Any] = list(roots)
    for value in pending:
        kind = type(value)
        if kind in places.ATOMS or id(value) in seen:
            continue
        seen[id(value)] = value
        if issubclass(kind, dict):
            parts: Any = dict.values(value)
        elif kind is list or issubclass(kind, tuple):
            parts = value
        elif kind is CellType:
            parts = gc.get_referents(value)
        elif kind is FunctionType and code.is_own_function(value):
            parts = (*(value.__closure__ or ()), *(value.__defaults__ or ()))
        elif kind is SimpleNamespace or (code.is_own(kind.__module__) and not issubclass(kind, type)):
            parts = getattr(value, "__dict__", {}).values()
        else:
            continue
        # A long container that starts with a number or a string is assumed to hold only data.
        if len(pending) < _MAX_VISITS and (len(parts) < _LONG or type(next(iter(parts))) not in places.ATOMS):
            pending += parts
    return list(seen.values())


def held_by_libraries(variables: dict[str, object]) -> dict[str, tuple[Place, object]]:
    """Returns the variables that refer to a library's own object, such as `mp` after `from mpmath import mp`."""
    found = {}
    for name, value in variables.items():
        kind = type(value)
        if kind in places.ATOMS or issubclass(kind, (ModuleType, type)) or code.is_own(kind.__module__):
            continue
        place = journal.state.aliases.get(name) or journal.starred_place(name)
        if not (place and holds(place, value)):
            has_plain_state = has_state(value) and kind not in places.CONTAINERS and places.is_plain(vars(value))
            place = module_globals(kind).get(id(value)) if has_plain_state else None
        if not place or code.is_own(str(place[0])) or journal.is_saved_elsewhere(place) or code.is_own_function(value):
            continue
        if (has_state(value) or callable(value)) and (place, journal.VALUE) not in journal.state.assignments:
            found[name] = place, value
    return found


def has_state(value: object) -> bool:
    """Whether the value is a container or an instance with attributes. A function's attributes do not count."""
    return type(value) in places.CONTAINERS or (hasattr(value, "__dict__") and not hasattr(value, "__name__"))


def record_registries(values: Iterable[object]) -> None:
    """Records where a library has registered the user's subclasses of its classes, as a metaclass may do."""
    classes = [value for value in values if isinstance(value, type) and code.is_own(value.__module__)]
    packages = {str(base.__module__).partition(".")[0] for kind in classes for base in kind.__mro__}
    packages = {name for name in packages if not code.is_own(name) and not places.is_standard(name)}
    own = set(map(id, classes))

    def is_own(part: object) -> bool:
        return id(part.__self__ if type(part) is MethodType else part) in own

    for place, container in _containers_of(packages):
        if isinstance(container, dict):
            for key, value in list(container.items()):
                if is_own(key) or is_own(value):
                    journal.record_assignment((*place, (key,)), journal.VALUE)
        elif any(map(is_own, container)):
            journal.record_assignment(place, journal.CONTENTS)


def _containers_of(packages: set[str]) -> Iterator[tuple[Place, Any]]:
    """Yields the containers that the packages' modules and classes hold."""
    for name, module in list(sys.modules.items()) if packages else ():
        for key, value in list(getattr(module, "__dict__", {}).items()) if name.partition(".")[0] in packages else ():
            place = (*name.split("."), key)
            if issubclass(type(value), places.CONTAINERS) and key != "__builtins__":
                yield place, value
            elif issubclass(type(value), type) and vars(value).get("__module__") == name:
                members = vars(value).items()
                yield from (((*place, inner), part) for inner, part in members if type(part) in places.CONTAINERS)


def module_globals(kind: type) -> dict[int, Place]:
    """Finds the instances of a class that its module holds, by id. Any module may hold a bare `object` sentinel."""
    names = sorted(sys.modules) if kind is object else [str(kind.__module__)]
    found: dict[int, Place] = {}
    for name in names:
        if not code.is_own(name) and type(module := sys.modules.get(name)) is ModuleType:
            for key, value in list(vars(module).items()):
                if type(value) is kind:
                    found.setdefault(id(value), (*name.split("."), key))
    return found


def state_of(value: Any) -> Any:
    """Returns a container's contents, or an instance's plain attributes. Its others are the library's internals."""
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
