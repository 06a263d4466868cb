"""Saves the attributes that a class leaves out of its pickles, such as one that a cell added to a data frame."""

from __future__ import annotations

import copyreg
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from . import code, journal, places
from .arrays import view_as

_HOOKS = ("__getstate__", "__reduce__", "__reduce_ex__")
_HEAP_TYPE = 1 << 9


class _Plan(NamedTuple):
    dropped: list[str]
    # Whether the object's `__dict__` is saved directly, instead of what its class would save.
    is_raw: bool = False


class Attributes:
    def __init__(self, is_self_contained: Callable[[object, object], bool]) -> None:
        """`is_self_contained` tells whether a value can be saved and does not refer back to its owner."""
        self._is_self_contained = is_self_contained
        self._plans: dict[tuple[object, ...], _Plan] = {}
        self.may_save_raw = True
        self.has_saved_raw = False
        # For each name, the objects whose attribute of that name is still to be saved.
        self.pending: dict[str, list[Any]] = {}

    @staticmethod
    def may_drop(kind: type) -> bool:
        has_hook = any(hook in vars(base) for base in kind.__mro__[:-1] for hook in _HOOKS)
        return has_hook and bool(kind.__dictoffset__) and kind not in copyreg.dispatch_table

    def reduce(self, value: Any) -> Any:
        key = (type(value), *vars(value))
        if (plan := self._plans.get(key)) is None:
            plan = self._plans[key] = self._plan(value)
        if plan.is_raw and (self.may_save_raw or not plan.dropped):
            self.has_saved_raw |= bool(plan.dropped)
            if _is_array(type(value)):
                return view_as, (value.view(sys.modules["numpy"].ndarray), type(value)), *_attribute_state(value)
            return object.__new__, (type(value),), *_attribute_state(value)
        for name in plan.dropped:
            self.pending.setdefault(name, []).append(value)
        return NotImplemented

    def reduce_function(self, function: FunctionType) -> Any:
        """Saves a function's complex attributes separately, so that one such as a widget cannot lose the function."""
        reduced = code.reduce_function(function)
        own = reduced[2]["__dict__"] = dict(vars(function))
        for name, member in vars(function).items():
            if not name.startswith("__") and not isinstance(member, FunctionType) and not places.is_plain(member):
                del own[name]
                self.pending.setdefault(name, []).append(function)
        return reduced

    def _plan(self, value: Any) -> _Plan:
        kind = type(value)
        members = vars(value)
        try:
            reduced = value.__reduce_ex__(5)
        except NotImplementedError:
            return _Plan([], is_raw=_is_only_attributes(kind) or _is_array(kind))
        if isinstance(reduced, str):
            return _Plan([])
        state = reduced[2] if len(reduced) > 2 and type(reduced[2]) is dict else None
        missing = [name for name in members if state is None or name not in state]
        is_own = code.is_own(kind.__module__)
        if state is not None and not is_own and self._is_recomputed(value, state, missing):
            return _Plan(missing, is_raw=True)
        emptied = [name for name in members if state is not None and state.get(name, True) is None]
        assigned = journal.state.assigned_attributes
        dropped = [name for name in missing + emptied if is_own or name in assigned]
        if state is not None or _is_array(kind):
            dropped += [name for name in missing if name not in dropped and not name.startswith("_")]
        return _Plan(dropped)

    def _is_recomputed(self, value: Any, state: dict[str, object], missing: list[str]) -> bool:
        """Whether the class drops public parts to work them out again on loading, from data that may have changed."""
        kind = type(value)
        members = vars(value)
        return (
            bool(missing)
            and hasattr(kind, "__setstate__")
            and _is_only_attributes(kind)
            and all(state[name] is member for name, member in members.items() if name in state)
            and not any(name.startswith("_") or type(members[name]) in places.ATOMS for name in missing)
            and journal.state.assigned_attributes.isdisjoint(missing)
            and self._is_self_contained([members[name] for name in missing], value)
        )


def _attribute_state(value: object) -> code.Reduced:
    return vars(value), None, None, code.fill_attributes


def _is_array(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("numpy"), "ndarray", ()))


def _is_only_attributes(kind: Any) -> bool:
    """Whether an instance consists only of its `__dict__`, with no compiled part, slots or resource to release."""
    is_python = all(base.__flags__ & _HEAP_TYPE and not vars(base).get("__slots__") for base in kind.__mro__[:-1])
    return is_python and kind.__new__ is object.__new__ and not any(hasattr(kind, n) for n in ("close", "__del__"))


def restore(name: str, pairs: list[tuple[Any, object]]) -> None:
    """Sets the saved attributes, except those that the class has already recreated while loading."""
    for owner, member in pairs:
        if vars(owner).get(name) is None:
            vars(owner)[name] = member


def is_missing(name: str, owners: list[Any]) -> bool:
    return any(vars(owner).get(name) is None for owner in owners)
