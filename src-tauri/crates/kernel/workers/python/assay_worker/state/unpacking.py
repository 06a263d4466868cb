"""Turns records back into values. It uses the fast unpickler until a record fails, and the tolerant one after that."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable
from typing import Any

from .. import imports, namespace
from . import effects
from .pickling import anchors, persistent_object
from .stream import Record

# Calls a function beneath several frames that have the cells' globals. statsmodels evaluates a model's formula again
# with the globals of one of the frames that are loading it.
_CALL_WITH_CELL_GLOBALS = compile("lambda step: (lambda: (lambda: (lambda: step())())())()", "<waking>", "eval")


class LostError(Exception):
    """A value could not be rebuilt."""


class _Source:
    """The current record, as a file and as an iterator of buffers."""

    def __init__(self) -> None:
        self.open(io.BytesIO(), [])

    def open(self, file: io.BytesIO, buffers: list[Any]) -> None:
        self._file = file
        self._buffers = iter(buffers)

    def read(self, size: int) -> bytes:
        return self._file.read(size)

    def readinto(self, target: Any) -> int:
        return self._file.readinto(target)

    def readline(self) -> bytes:
        return self._file.readline()

    def __iter__(self) -> _Source:
        return self

    def __next__(self) -> Any:
        return next(self._buffers)


class _FastUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return effects.before_lookup(module, name) or super().find_class(module, name)

    def persistent_load(self, key: str) -> object:
        return persistent_object(key)


class Unpacker:
    def __init__(self) -> None:
        self._source = _Source()
        self._fast: Any = _FastUnpickler(self._source, buffers=self._source)
        self._tolerant: Any = None
        self._call: Callable[[Callable[[], object]], object] = eval(_CALL_WITH_CELL_GLOBALS, namespace.variables)
        seeds = [pickle.PERSID + b"%d\n" % index + pickle.MEMOIZE for index in range(len(anchors()))]
        self._source.open(io.BytesIO(b"".join(seeds) + pickle.STOP), [])
        self._fast.load()

    def value(self, record: Record) -> Any:
        self._source.open(record.pickle, record.buffers)
        if self._tolerant is None:
            mark = self._fast.load()
            try:
                return self._call(self._fast.load)
            except (Exception, SystemExit):
                self._switch_to_tolerant(mark)
            record.pickle.seek(0)
            self._source.open(record.pickle, record.buffers)
        self._tolerant.load()
        value = self._tolerant.load()
        if reason := self._tolerant.failure_of(value):
            raise LostError(reason)
        return value

    def _switch_to_tolerant(self, mark: object) -> None:
        with imports.standard:
            from .tolerant_unpickler import TolerantUnpickler

        memo = self._fast.memo.copy()
        first = next(index for index, value in memo.items() if value is mark)
        self._fast = None
        self._tolerant = TolerantUnpickler(self._source, {index: memo[index] for index in range(first)}, self._call)
