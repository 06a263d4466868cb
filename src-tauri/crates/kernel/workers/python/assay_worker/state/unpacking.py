"""Turns records back into values: with the quick unpickler until one fails, and from there with the careful one."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable
from typing import Any

from .. import imports, namespace
from . import effects
from .pickling import anchors, persistent_object
from .stream import Record

# statsmodels evaluates a model's formula again, with the globals of one of the frames that are loading it.
_IN_CELLS = compile("lambda step: (lambda: (lambda: (lambda: step())())())()", "<waking>", "eval")


class LostError(Exception):
    """A value could not be rebuilt."""


class _Source:
    """The current record, as a file and as an iterator of buffers."""

    def __init__(self) -> None:
        self.open(io.BytesIO(), [])

    def open(self, file: io.BytesIO, buffers: list[Any]) -> None:
        self._file, self._buffers = file, iter(buffers)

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


class _Quick(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return effects.before_lookup(module, name) or super().find_class(module, name)

    def persistent_load(self, key: str) -> object:
        return persistent_object(key)


class Unpacker:
    def __init__(self) -> None:
        self._source = _Source()
        self._quick: Any = _Quick(self._source, buffers=self._source)
        self._careful: Any = None
        self._call: Callable[[Callable[[], object]], object] = eval(_IN_CELLS, namespace.variables)
        seeds = [pickle.PERSID + b"%d\n" % index + pickle.MEMOIZE for index in range(len(anchors()))]
        self._source.open(io.BytesIO(b"".join(seeds) + pickle.STOP), [])
        self._quick.load()

    def value(self, record: Record) -> Any:
        self._source.open(record.pickle, record.buffers)
        if self._careful is None:
            mark = self._quick.load()
            try:
                return self._call(self._quick.load)
            except (Exception, SystemExit):
                self._take_care(mark)
            record.pickle.seek(0)
            self._source.open(record.pickle, record.buffers)
        self._careful.load()
        value = self._careful.load()
        if reason := self._careful.fault(value):
            raise LostError(reason)
        return value

    def _take_care(self, mark: object) -> None:
        with imports.standard:
            from .salvage import Salvager

        memo = self._quick.memo.copy()
        first = next(index for index, value in memo.items() if value is mark)
        self._quick = None
        self._careful = Salvager(self._source, {index: memo[index] for index in range(first)}, self._call)
