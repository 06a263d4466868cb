"""The `load` query."""

from __future__ import annotations

import gc
import warnings
from importlib import import_module
from typing import Any

from .. import namespace
from ..channel import Frame
from . import stream, surroundings
from .prefetch import Prefetcher
from .settings import SETTINGS
from .unpacking import LostError, Unpacker


def answer(request: Frame) -> Frame:
    loader = _Loader()
    # Nothing that loads is garbage, and looking for some takes longer than loading.
    gc.disable()
    try:
        with Prefetcher(request["path"]) as records, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            unpacker = Unpacker()
            for record in records:
                loader.take(record, unpacker)
    except BaseException as error:
        namespace.reset()
        if isinstance(error, OSError):
            raise OSError(f"Could not read the snapshot: {error.strerror}.") from None
        if isinstance(error, MemoryError):
            raise MemoryError("The snapshot does not fit in memory. Close other programs, and try again.") from None
        raise
    finally:
        gc.enable()
    return loader.finish()


class _Loader:
    def __init__(self) -> None:
        self._lost: list[str] = []
        self._notes: list[str] = []
        self._order: list[str] = []
        self._filters: list[Any] = []

    def take(self, record: stream.Record, unpacker: Unpacker) -> None:
        try:
            self._apply(record.kind, record.name, unpacker.value(record))
        except Exception as error:
            if not isinstance(error, LostError) and record.kind != "setting":
                raise
            if record.kind == "variable":
                self._lost.append(record.name)
            if record.name:
                self._notes.append(f"Could not restore {record.name}: {str(error)[:300].rstrip('.')}.")

    def _apply(self, kind: str, name: str, value: Any) -> None:
        if kind == "variable":
            namespace.variables[name] = value
        elif kind == "setting":
            SETTINGS[name].write(import_module(SETTINGS[name].module), value)
        elif kind == "filter":
            self._filters.append(value)
        elif kind == "order":
            self._order = value
        elif kind == "surroundings":
            self._notes += surroundings.restore(value)
        elif kind == "versions":
            self._notes += surroundings.changed_versions(value)

    def finish(self) -> Frame:
        for name in self._order:
            if name in namespace.variables:
                namespace.variables[name] = namespace.variables.pop(name)
        warnings.resetwarnings()
        warnings.filters.extend(self._filters)  # type: ignore[attr-defined]
        return {"lost": sorted(self._lost), "notes": self._notes}
