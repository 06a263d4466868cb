"""Writes values as records of one graph. One that fails leaves no trace in those that follow."""

from __future__ import annotations

import builtins
import copyreg
import pickle
import sys
from typing import Any

from .. import namespace
from . import reducers
from .arrays import LARGE, Arrays
from .stream import Buffer, Writer

# Under a cell's own, higher limit, a deep value could overflow the stack and end the process.
_MAX_RECURSION = 3000


def anchors() -> list[object]:
    """The lists and dictionaries that are never copied. Both sides' memos start with them."""
    return [namespace.variables, vars(builtins), sys.modules, sys.path]


class Packer:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._arrays = Arrays(list(namespace.variables.values()))
        self._buffers: list[Buffer] = []
        self._pickler: Any = _Pickler(writer, 5, buffer_callback=self._set_aside)
        self._pickler.prepare(self._arrays)
        self._pickler.memo = {id(anchor): (index, anchor) for index, anchor in enumerate(anchors())}

    def add(self, kind: str, name: str, value: object) -> str | None:
        """Gives the reason if the value cannot be saved."""
        # Its place in the memo tells, on both sides, where this record's objects begin.
        mark: list[object] = []
        self._buffers = []
        self._pickler.dump(mark)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(_MAX_RECURSION)
        try:
            self._pickler.dump(value)
        except (Exception, SystemExit) as error:
            memo = self._pickler.memo.copy()
            first = memo[id(mark)][0]
            self._pickler.memo = {key: entry for key, entry in memo.items() if entry[0] < first}
            self._writer.discard()
            return "it is nested too deeply" if isinstance(error, RecursionError) else str(error) or repr(error)
        finally:
            sys.setrecursionlimit(limit)
        self._writer.keep(kind, name, self._buffers)
        return None

    def close(self) -> None:
        """The pickler and this refer to each other, and would hold every value until the next collection."""
        self._pickler.clear_memo()
        self._buffers = []
        del self._pickler

    def _set_aside(self, buffer: pickle.PickleBuffer) -> bool:
        """True leaves the buffer in the pickle."""
        large = self._arrays.deferred(buffer)
        if large is None:
            memory = buffer.raw()
            if memory.nbytes < LARGE:
                return True
            large = Buffer(memory.nbytes, [memory])
        self._buffers.append(large)
        return False


class _Pickler(pickle.Pickler):
    def prepare(self, arrays: Arrays) -> None:
        self._singletons = reducers.singletons()
        self._reducers: dict[int, reducers.Reducer | None] = {id(kind): arrays.reduce for kind in arrays.kinds}
        self._kinds: list[type] = []

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._singletons:
            return self._singletons[id(value)]
        kind = type(value)
        if id(kind) not in self._reducers:
            self._kinds.append(kind)  # Keeps its id from being reused.
            self._reducers[id(kind)] = reducers.for_type(kind) or _guard_for(kind)
        reducer = self._reducers[id(kind)]
        return reducer(value) if reducer else NotImplemented


def _guard_for(kind: type) -> reducers.Reducer | None:
    may_be_named = kind.__module__ in ("__main__", "typing") or any("__call__" in vars(base) for base in kind.__mro__)
    return _refuse_own_name if may_be_named and kind not in copyreg.dispatch_table else None


def _refuse_own_name(value: Any) -> Any:
    """Pickle would save only the name of a variable, which the next process does not have."""
    reduced = value.__reduce_ex__(5)
    if isinstance(reduced, str) and getattr(value, "__module__", None) == "__main__":
        raise TypeError(f"a {type(value).__name__} can be saved only as part of a module")
    return reduced
