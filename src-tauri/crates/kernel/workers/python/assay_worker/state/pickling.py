"""The pickler, which chooses how each kind of object is saved."""

from __future__ import annotations

import builtins
import copyreg
import pickle
import sys
from types import FunctionType, SimpleNamespace
from typing import Any

from .. import namespace
from . import code, handles, libraries, places, reducers, sharing
from .arrays import Arrays
from .attributes import Attributes

_NAN_MODULES = ("math", "numpy")


def anchors() -> list[object]:
    """Returns the lists and dictionaries that are never copied. The saving and loading memos both start with them."""
    return [namespace.variables, vars(builtins), sys.modules, sys.path]


def persistent_object(key: str) -> object:
    """Resolves a persistent id: an anchor's index, or the name of the module whose `nan` is meant."""
    return __import__(key).nan if key in _NAN_MODULES else anchors()[int(key)]


class Pickler(pickle.Pickler):
    # Whether open files and locks are recreated. Those in variables are reported as lost, since a cell can remake them.
    reopens_handles = False

    def prepare(self, arrays: Arrays, attributes: Attributes) -> None:
        self.memo = {id(anchor): (index, anchor) for index, anchor in enumerate(anchors())}  # type: ignore[assignment,unused-ignore]
        self._arrays = arrays
        self._attributes = attributes
        self._singletons = reducers.singletons()
        self._patched = libraries.patched_places()
        self._reducers: dict[int, reducers.Reducer | None] = {id(kind): arrays.reduce for kind in arrays.kinds}
        self._reducers[id(FunctionType)] = self._reduce_function
        self._kinds: list[type] = []

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(kind) not in self._reducers:
            self._kinds.append(kind)  # Holding the class keeps its id from being reused.
            self._reducers[id(kind)] = self._reducer_for(kind)
        if id(value) in self._singletons:
            return self._singletons[id(value)]
        if self.reopens_handles and (reduced := handles.reduce(value)):
            return reduced
        if reduced := self._arrays.reduce_subclass(value):
            return reduced
        if self._patched and callable(value) and (place := self._replaced_place(value)):
            return libraries.original, (place,)
        reducer = self._reducers[id(kind)]
        return reducer(value) if reducer else NotImplemented

    def _reducer_for(self, kind: type) -> reducers.Reducer | None:
        if reducer := reducers.for_type(kind):
            return reducer
        if kind is object or (kind.__basicsize__ <= SimpleNamespace.__basicsize__ and not code.is_own(kind.__module__)):
            self._register_sentinels(kind)
        if handles.is_handler(kind):
            return handles.reduce_handler
        guard = _guard_for(kind)
        if not Attributes.may_drop(kind):
            return guard
        return lambda value: _reduce_with_fallback(self._attributes.reduce(value), guard, value)

    def _register_sentinels(self, kind: Any) -> None:
        """Saves by reference a library's stateless sentinels, such as `MISSING`, which are compared by identity."""
        for key, place in sharing.module_globals(kind).items():
            sentinel = places.resolve(place, may_import=False)
            if kind is object or (getattr(sentinel, "__dict__", None) == {} and kind.__new__ is object.__new__):
                self._singletons.setdefault(key, (places.resolve, (place,)))

    def _reduce_function(self, function: FunctionType) -> Any:
        return NotImplemented if code.is_importable(function) else self._attributes.reduce_function(function)

    def _replaced_place(self, value: Any) -> Any:
        """Returns the place that a library's function came from, if a cell replaced it there and kept the original."""
        place = self._patched.get(str(getattr(value, "__name__", "")))
        if not place or code.is_own_function(value):
            return None
        package = str(
            getattr(value, "__module__", None) or getattr(getattr(value, "__objclass__", 0), "__module__", "")
        )
        belongs_to_library = package.partition(".")[0].lstrip("_") == place[0] or places.is_standard(package)
        return place if belongs_to_library and not code.is_own(package) and not sharing.holds(place, value) else None


class NanPickler(Pickler):
    """Keeps the identity of NaN, on which `x is np.nan` and `np.nan in values` depend. It slows every save."""

    def prepare(self, arrays: Arrays, attributes: Attributes) -> None:
        super().prepare(arrays, attributes)
        self._nans = {id(sys.modules[name].nan): name for name in _NAN_MODULES if name in sys.modules}

    def persistent_id(self, value: object) -> str | None:
        return self._nans.get(id(value))


def _reduce_with_fallback(reduced: Any, guard: reducers.Reducer | None, value: object) -> Any:
    return guard(value) if guard and reduced is NotImplemented else reduced


def _guard_for(kind: type) -> reducers.Reducer | None:
    is_own = kind.__module__ == "typing" or code.is_own(kind.__module__)
    may_be_named = is_own or any("__call__" in vars(base) for base in kind.__mro__)
    return _refuse_own_name if may_be_named and kind not in copyreg.dispatch_table else None


def _refuse_own_name(value: Any) -> Any:
    """Refuses a value that pickle would save as just the name of a variable, which the next process lacks."""
    reduced = value.__reduce_ex__(5)
    if isinstance(reduced, str) and code.is_own(getattr(value, "__module__", None)):
        raise TypeError(f"a {type(value).__name__} can be saved only as part of a module")
    return reduced
