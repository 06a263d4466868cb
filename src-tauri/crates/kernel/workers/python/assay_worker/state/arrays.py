"""Saves the NumPy arrays that plain pickle would copy, or would detach from the memory or file that they share."""

from __future__ import annotations

import mmap
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pickle import PickleBuffer
from typing import Any

from . import paths
from .code import fill_attributes
from .stream import Buffer

LARGE = 64 << 10
_PART_BYTES = 4 << 20


class Arrays:
    def __init__(self, values: Iterable[object]) -> None:
        """Finds the arrays that are saved as views: only those that variables and their containers hold.

        Data frames must not share memory with each other after loading, because pandas would no longer know to copy
        before writing.
        """
        self._numpy: Any = sys.modules.get("numpy")
        self.kinds = [getattr(self._numpy, name) for name in ("ndarray", "memmap") if hasattr(self._numpy, name)]
        arrays = {id(value): value for value in values if issubclass(type(value), tuple(self.kinds))}
        arrays.update(self._unshared_blocks(values))
        users = Counter(id(self._owner(array)) for array in arrays.values())
        self._views = {key for key, array in arrays.items() if users[id(self._owner(array))] > 1}
        self._bytearrays = {id(value) for value in values if type(value) is bytearray}
        self._deferred: dict[int, tuple[PickleBuffer, Buffer]] = {}

    def reduce(self, array: Any) -> Any:
        owner = self._owner(array)
        if array.dtype.hasobject and (owner is array or id(array) not in self._views or array.dtype != owner.dtype):
            return NotImplemented
        is_mapped = isinstance(owner, self._numpy.memmap) and isinstance(owner.base, mmap.mmap)
        memory = getattr(array.base, "obj", array.base) if owner is array else None
        if id(memory) in self._bytearrays and array.size:
            offset = array.ctypes.data - self._numpy.frombuffer(memory, "u1").ctypes.data
            return self.kinds[0], (array.shape, array.dtype, memory, offset, array.strides)
        if owner is array and is_mapped:
            return _reduce_map(array)
        is_view = owner is not array and type(owner) in self.kinds and owner.flags.forc and array.size
        if is_view and (is_mapped or id(array) in self._views):
            offset = array.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
            return make_view, (owner, array.shape, array.dtype, offset, array.strides, array.flags.writeable)
        if (
            array.nbytes < LARGE
            or array.dtype.hasobject
            or (array.flags.forc and array.dtype.kind in "biufc" and type(array) is self.kinds[0])
        ):
            return NotImplemented
        is_fortran = abs(array.strides[0]) < abs(array.strides[-1])
        token = PickleBuffer(bytearray(1))
        self._deferred[id(token)] = token, Buffer(array.nbytes, self._parts(array.T if is_fortran else array))
        return make_array, (token, array.shape, array.dtype, "F" if is_fortran else "C")

    def reduce_subclass(self, array: Any) -> Any:
        """Reduces a view whose class is a subclass, such as a masked array. Returns None for anything else."""
        if id(array) not in self._views or type(array) in self.kinds:
            return None
        if not (owner := self._owner(array)).flags.forc or type(owner) not in self.kinds:
            return None
        plain = self.kinds[0].view(array, self.kinds[0])
        self._views.add(id(plain))
        return view_as, (plain, type(array)), vars(array), None, None, fill_attributes

    def deferred(self, token: PickleBuffer) -> Buffer | None:
        """Returns the contents for which `reduce` put this placeholder in its result."""
        found = self._deferred.pop(id(token), None)
        return found[1] if found else None

    def _unshared_blocks(self, values: Iterable[object]) -> dict[int, Any]:
        """Returns the arrays of those data frames and series that share no memory with another one."""
        frame = getattr(sys.modules.get("pandas.core.generic"), "NDFrame", ())
        managers = [vars(value).get("_mgr") for value in values if issubclass(type(value), frame)]
        blocks = [block.values for manager in managers for block in getattr(manager, "blocks", ())]
        arrays = [array for array in blocks if type(array) in self.kinds]
        users = Counter(id(self._owner(array)) for array in arrays)
        return {id(array): array for array in arrays if users[id(self._owner(array))] == 1}

    def _owner(self, array: Any) -> Any:
        while isinstance(array.base, self.kinds[0]):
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
    memory = owner.ravel("K")
    view = import_module("numpy").ndarray(
        shape, dtype, memory if owner.dtype.hasobject else memory.view("u1"), offset, strides
    )
    if not is_writable:
        view.flags.writeable = False
    return view


def view_as(array: Any, kind: type) -> object:
    return array.view(kind)


def _reduce_map(array: Any) -> tuple[Any, ...]:
    if array.mode == "c" or not array.filename:
        raise TypeError("it maps a file that does not hold its contents")
    # Opening with `w+` again would empty the file.
    mode = "r" if array.mode == "r" else "r+"
    order = "C" if array.flags.c_contiguous else "F"
    end = array.offset + array.nbytes
    return open_map, (paths.portable(str(array.filename)), end, array.dtype, mode, array.offset, array.shape, order)


def open_map(path: str, end: int, *layout: object) -> object:
    """Maps a file again. It checks the length first, since NumPy would pad a file that has shrunk with zeros."""
    with open(path, "rb") as file:
        if file.seek(0, 2) < end:
            raise ValueError(f"{path} is shorter than it was")
    return import_module("numpy").memmap(path, *layout)
