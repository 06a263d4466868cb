"""Keeps copies of the latest matplotlib figures, so that each can be redrawn even after it was changed or closed."""

from __future__ import annotations

import io
import itertools
import pickle
import sys
import types
from typing import Any

MAX_FIGURES = 20
MAX_BYTES = 64 << 20
_numbers = itertools.count(1)
# For each figure's number: its pickle, the functions and classes that the pickle refers to, and its rcParams.
_kept: dict[int, tuple[bytes, list[object], dict[str, Any]]] = {}


def keep(figure: Any) -> int | None:
    """Stores a copy and returns its number. Returns None if the figure is too large or cannot be pickled."""
    file = _SizeLimitedBuffer()
    pickler = _FigurePickler(file, figure)
    try:
        pickler.dump(figure)
    except Exception:
        return None
    number = next(_numbers)
    style = {name: value for name, value in dict.items(sys.modules["matplotlib"].rcParams) if name != "backend"}
    _kept[number] = (file.getvalue(), pickler.code, style)
    while len(_kept) > MAX_FIGURES or sum(len(kept[0]) for kept in _kept.values()) > MAX_BYTES:
        del _kept[next(iter(_kept))]
    return number


def load_copy(number: int) -> tuple[Any, dict[str, Any]] | None:
    """Returns a new copy of the figure and its rcParams, or None if it is no longer kept."""
    if number not in _kept:
        return None
    packed, code, style = _kept[number]

    class FigureUnpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return code.__getitem__ if module == __name__ else super().find_class(module, name)

    return FigureUnpickler(io.BytesIO(packed)).load(), style


def _code_at(index: int) -> None:
    """A placeholder in a pickle for a function or class that cannot be imported by name."""


class _SizeLimitedBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_BYTES:
            raise MemoryError
        return super().write(data.raw() if isinstance(data, pickle.PickleBuffer) else data)


class _FigurePickler(pickle.Pickler):
    def __init__(self, file: _SizeLimitedBuffer, figure: Any) -> None:
        super().__init__(file, protocol=5)
        self.code: list[object] = []
        self._figure = figure

    def reducer_override(self, value: Any) -> Any:
        if value is self._figure:
            parts = value.__reduce_ex__(5)
            # The copy would otherwise join pyplot's open figures.
            parts[2].pop("_restore_to_pylab", None)
            return parts
        is_code = isinstance(value, (types.FunctionType, type))
        if is_code and (value.__module__ == "__main__" or "<" in value.__qualname__):
            self.code.append(value)
            return _code_at, (len(self.code) - 1,)
        return NotImplemented
