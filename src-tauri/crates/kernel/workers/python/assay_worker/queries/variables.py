"""The rows of the variables pane: the variables, or a page of one's members."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from .. import namespace
from ..channel import Frame
from . import introspect, lookup, members, tables

MAX_VARIABLES = 5000
_ALWAYS_IMPORTED = (ModuleType, BuiltinFunctionType)
_FIELDS: dict[str, Callable[[Any], object]] = {
    "shape": introspect.shape,
    "size": introspect.size,
    "preview": introspect.preview,
    "is_table": tables.is_table,
    "member_count": lambda value: members.of(value).length,
}


def answer(request: Frame) -> list[Frame] | Frame:
    if request.get("what") == "members":
        found = members.of(members.find(request["name"], request["path"]))
        page = found.read(request["offset"], request["offset"] + request["limit"])
        return {"items": [_row(*member) for member in page], "count": found.length}
    values = {name: namespace.variables.get(name) for name in namespace.public_names()[:MAX_VARIABLES]}
    return [_row(name, name, value) for name, value in values.items() if not _is_imported(value)]


def _is_imported(value: Any) -> bool:
    if introspect.has_type(value, type):
        return bool(introspect.class_attribute(value, "__module__") != "__main__")
    if type(value) is FunctionType:
        return bool(value.__module__ != "__main__")
    kind = introspect.class_attribute(type(value), "__module__")
    library_function = kind in ("numpy", "typing", "__future__") and lookup.kind_of(value) == "function"
    return library_function or kind == "__future__" or any(introspect.has_type(value, k) for k in _ALWAYS_IMPORTED)


def _row(key: str, name: str, value: object) -> Frame:
    row: Frame = {"name": name, "key": key, "type": introspect.type_name(value), "shape": None, "size": None}
    row.update(preview="", is_table=False, member_count=0)
    for field, read in _FIELDS.items():
        # A value that fails to be read must not leave the whole pane empty.
        with suppress(Exception):
            row[field] = read(value)
    return row
