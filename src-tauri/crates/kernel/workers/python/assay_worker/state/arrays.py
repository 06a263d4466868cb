"""The NumPy arrays that pickle would copy, or cut off from the memory or the file that they share."""

from __future__ import annotations

import mmap
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pickle import PickleBuffer
from typing import Any

from . import paths
from .stream import Buffer

LARGE = 64 << 10
_PART_BYTES = 4 << 20


class Arrays:
    def __init__(self, values: Iterable[object]) -> None:
        """Only what variables and their containers hold stays a view.

        pandas' own views must not: it would no longer know to copy before writing.
        """
        self._numpy: Any = sys.modules.get("numpy")
        self.kinds = [getattr(self._numpy, name) for name in ("ndarray", "memmap") if hasattr(self._numpy, name)]
        arrays = {id(value): value for value in values if type(value) in self.kinds}
        users = Counter(id(self._owner(array)) for array in arrays.values())
        self._views = {key for key, array in arrays.items() if users[id(self._owner(array))] > 1}
        self._deferred: dict[int, tuple[PickleBuffer, Buffer]] = {}

    def reduce(self, array: Any) -> Any:
        if array.dtype.hasobject:
            return NotImplemented
        owner = self._owner(array)
        is_mapped = isinstance(owner, self._numpy.memmap) and isinstance(owner.base, mmap.mmap)
        if owner is array and is_mapped:
            return _reduce_map(array)
        if owner is not array and owner.flags.forc and array.size and (is_mapped or id(array) in self._views):
            offset = array.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
            return make_view, (owner, array.shape, array.dtype, offset, array.strides, array.flags.writeable)
        if array.nbytes < LARGE or (array.flags.forc and array.dtype.kind in "biufc" and type(array) is self.kinds[0]):
            return NotImplemented
        is_fortran = abs(array.strides[0]) < abs(array.strides[-1])
        token = PickleBuffer(bytearray(1))
        self._deferred[id(token)] = token, Buffer(array.nbytes, self._parts(array.T if is_fortran else array))
        return make_array, (token, array.shape, array.dtype, "F" if is_fortran else "C")

    def deferred(self, token: PickleBuffer) -> Buffer | None:
        """The contents that a token in `reduce`'s result stands for."""
        found = self._deferred.pop(id(token), None)
        return found[1] if found else None

    def _owner(self, array: Any) -> Any:
        while type(array.base) in self.kinds:
            array = array.base
        return array

    def _parts(self, array: Any) -> Iterator[memoryview]:
        rows = _PART_BYTES * len(array) // array.nbytes
        if not rows and array.ndim > 1:
            for row in array:
                yield from self._parts(row)
            return
        for start in range(0, len(array), rows or 1):
            part = self._numpy.ascontiguousarray(array[start : start + (rows or 1)])
            yield memoryview(part.reshape(-1).view("u1"))


def make_array(memory: Any, shape: tuple[int, ...], dtype: object, order: str) -> object:
    return import_module("numpy").ndarray(shape, dtype, memory, order=order)


def make_view(owner: Any, shape: object, dtype: object, offset: int, strides: object, is_writable: bool) -> object:
    view = import_module("numpy").ndarray(shape, dtype, owner.ravel("K").view("u1"), offset, strides)
    if not is_writable:
        view.flags.writeable = False
    return view


def _reduce_map(array: Any) -> tuple[Any, ...]:
    if array.mode == "c" or not array.filename:
        raise TypeError("it maps a file that does not hold its contents")
    # Opening with `w+` again would empty the file.
    mode, order = "r" if array.mode == "r" else "r+", "C" if array.flags.c_contiguous else "F"
    end = array.offset + array.nbytes
    return open_map, (paths.portable(str(array.filename)), end, array.dtype, mode, array.offset, array.shape, order)


def open_map(path: str, end: int, *layout: object) -> object:
    """NumPy would fill a file that has shrunk with zeros."""
    with open(path, "rb") as file:
        if file.seek(0, 2) < end:
            raise ValueError(f"{path} is shorter than it was")
    return import_module("numpy").memmap(path, *layout)
