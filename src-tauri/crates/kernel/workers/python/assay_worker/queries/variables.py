"""The rows of the variables pane."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from .. import namespace
from ..channel import Frame
from . import glance, lookup, tables

MAX_VARIABLES = 5000
_ALWAYS_IMPORTED = (ModuleType, BuiltinFunctionType)
_FIELDS: dict[str, Callable[[Any], object]] = {
    "shape": glance.shape,
    "size": glance.size,
    "preview": glance.preview,
    "is_table": tables.is_table,
}


def answer(request: Frame) -> list[Frame]:
    values = {name: namespace.variables.get(name) for name in namespace.own_names()[:MAX_VARIABLES]}
    return [_row(name, value) for name, value in values.items() if not _is_imported(value)]


def _is_imported(value: Any) -> bool:
    if glance.has_type(value, type):
        return bool(glance.of_type(value, "__module__") != "__main__")
    if type(value) is FunctionType:
        return bool(value.__module__ != "__main__")
    kind = glance.of_type(type(value), "__module__")
    library_function = kind in ("numpy", "typing", "__future__") and lookup.kind_of(value) == "function"
    return library_function or kind == "__future__" or any(glance.has_type(value, k) for k in _ALWAYS_IMPORTED)


def _row(name: str, value: object) -> Frame:
    row: Frame = {"name": name, "type": glance.type_name(value), "shape": None, "size": None}
    row.update(preview="", is_table=False)
    for field, read in _FIELDS.items():
        # One odd value must not empty the pane.
        with suppress(Exception):
            row[field] = read(value)
    return row
