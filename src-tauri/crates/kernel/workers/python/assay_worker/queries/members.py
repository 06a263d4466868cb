"""What a value holds: a container's items, a table's columns or an object's attributes. No user's code runs."""

from __future__ import annotations

import types
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from .. import namespace
from . import introspect, lookup

_MAX_KEY = 200
_SEQUENCES = (list, tuple, deque, set, frozenset)
_ANNDATA_PARTS = {
    "AnnData": ("X", "obs", "var", "obsm", "varm", "obsp", "varp", "layers", "uns", "raw"),
    "Raw": ("X", "var", "varm"),
}


class Member(NamedTuple):
    # A name after a dot, or else a position. A name still finds its member after others were added.
    key: str
    name: str
    value: Any


class Members(NamedTuple):
    length: int
    # Reads the members from one position up to another.
    read: Callable[[int, int], Iterator[Member]]


class NotLoaded:
    """Stands for a matrix that would have to be read from disk, or copied out of another."""


def find(name: str, path: list[str]) -> Any:
    """Returns the variable, or the member of it that the keys lead to."""
    if name not in namespace.variables:
        raise LookupError(f"There is no variable {name!r}. Run the cell that makes it.")
    value = namespace.variables[name]
    for key in path:
        value = _member(value, key)
        if value is lookup.UNKNOWN:
            raise LookupError(f"{name} no longer has the member {key.lstrip('.')!r}.")
    return value


def _member(owner: Any, key: str) -> Any:
    if key.startswith(".") and introspect.has_type(owner, dict):
        return dict.get(owner, key[1:], lookup.UNKNOWN)
    members = of(owner)
    start, stop = (int(key), int(key) + 1) if key.isdecimal() else (0, members.length)
    return next((member.value for member in members.read(start, stop) if member.key == key), lookup.UNKNOWN)


def of(value: Any) -> Members:
    if introspect.has_type(value, dict):
        return Members(dict.__len__(value), lambda start, stop: _entries(dict.items(value), start, stop))
    if kind := next((kind for kind in _SEQUENCES if introspect.has_type(value, kind)), None):
        return _items(value, kind)
    if str(introspect.class_attribute(type(value), "__module__")).partition(".")[0] == "anndata":
        if introspect.type_name(value) in _ANNDATA_PARTS:
            return _named(_ANNDATA_PARTS[introspect.type_name(value)], lambda name: _anndata_part(value, name))
        if isinstance(value, Mapping):
            return _named([key for key in value if type(key) is str], value.__getitem__)
    if (array := introspect.as_library_array(value)) is not None:
        return _columns(array)
    is_code = introspect.has_type(value, type) or introspect.has_type(value, types.ModuleType)
    attributes = (
        {} if is_code or type(value) is types.FunctionType or introspect.is_plain(value) else _attributes(value)
    )
    return _named(sorted(attributes, key=lambda name: (name.startswith("_"), name)), attributes.__getitem__)


def _entries(pairs: Any, start: int, stop: int) -> Iterator[Member]:
    # The page is copied first, since a thread may be changing the dictionary.
    for position, (key, value) in enumerate(list(islice(pairs, start, stop)), start):
        is_name = type(key) is str and len(key) <= _MAX_KEY and key.isprintable()
        yield Member(f".{key}" if is_name else str(position), introspect.preview(key), value)


def _items(value: Any, kind: Any) -> Members:
    fields = lookup.static_attribute(value, "_fields") if kind is tuple else ()
    names = fields if type(fields) is tuple and all(type(field) is str for field in fields) else ()

    def read(start: int, stop: int) -> Iterator[Member]:
        for position, item in enumerate(list(islice(kind.__iter__(value), start, stop)), start):
            yield Member(str(position), names[position] if position < len(names) else str(position), item)

    return Members(kind.__len__(value), read)


def _named(names: list[str] | tuple[str, ...], get: Callable[[str], object]) -> Members:
    return Members(len(names), lambda start, stop: (Member(f".{name}", name, get(name)) for name in names[start:stop]))


def _columns(table: Any) -> Members:
    is_pandas = introspect.library_type(table, "pandas", "DataFrame")
    count = table.shape[1] if is_pandas or introspect.library_type(table, "polars", "DataFrame") else 0

    def read(start: int, stop: int) -> Iterator[Member]:
        for position in range(start, min(stop, count)):
            column = table.iloc[:, position] if is_pandas else table.to_series(position)
            name = column.name if type(column.name) is str else introspect.preview(column.name)
            yield Member(str(position), name, column)

    return Members(count, read)


def _anndata_part(data: Any, name: str) -> object:
    parent = lookup.static_attribute(data, "_adata")
    whole = data if parent is lookup.UNKNOWN else parent
    if name == "X" and (whole.isbacked or whole.is_view):
        return NotLoaded()
    # A view's `raw` would be a copy of the whole matrix's rows.
    if name == "raw" and data.is_view:
        return NotLoaded() if data._adata_ref.raw is not None else None
    return getattr(data, name)


def _attributes(value: object) -> dict[str, object]:
    """Returns what the object itself stores. Properties are left out, since reading one runs code."""
    found = dict(lookup.own_dict(value))
    for kind in introspect.class_attribute(type(value), "__mro__"):
        class_dict = introspect.class_attribute(kind, "__dict__")
        for name, slot in class_dict.items() if "__slots__" in class_dict else ():
            if type(slot) is types.MemberDescriptorType:
                with suppress(AttributeError):
                    found[name] = slot.__get__(value)
    return {name: item for name, item in found.items() if type(name) is str and not name.startswith("__")}
