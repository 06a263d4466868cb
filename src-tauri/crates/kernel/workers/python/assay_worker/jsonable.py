"""Converts a cell's values to values that JSON can hold."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 100
_MAX_INTEGER = 1 << 1000


def plain(value: Any, depth: int = 0) -> Any:
    """Converts a value. Missing and infinite numbers become None, and a data frame becomes a list of rows."""
    if value is None or value is True or value is False:
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value) if -_MAX_INTEGER < value < _MAX_INTEGER else hex(value)
    if isinstance(value, float):
        number = float(value)
        return number if number - number == 0 else None
    if depth >= MAX_DEPTH:
        raise ValueError(f"Could not send a value nested over {MAX_DEPTH} deep, or that holds itself. Flatten it.")
    if isinstance(value, dict):
        return {_key(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item, depth + 1) for item in value]
    return plain(_simplify(value), depth + 1)


def _key(key: object) -> str:
    simple = key if isinstance(key, tuple) else plain(key)
    return simple if isinstance(simple, str) else str(key)


def is_instance_of(value: object, module: str, name: str) -> bool:
    """Works like `isinstance`, for a class of a library that may not have been imported."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)


def _simplify(value: Any) -> Any:
    kind = type(value)
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value)
        except TypeError:
            return list(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    if is_instance_of(value, "pandas", "DataFrame"):
        has_default_index = value.index.names == [None] and value.index.dtype.kind == "i"
        return (value if has_default_index else value.reset_index(allow_duplicates=True)).to_dict("records")
    if is_instance_of(value, "pandas", "Series"):
        has_default_index = value.index.names == [None] and value.index.dtype.kind == "i"
        return value.tolist() if has_default_index or not value.index.is_unique else value.to_dict()
    if is_instance_of(value, "numpy", "ndarray") or is_instance_of(value, "numpy", "generic"):
        if value.dtype.kind == "M":
            return value.astype("datetime64[us]").tolist() if "s]" in value.dtype.name else value.tolist()
        return value.astype(float).tolist() if value.dtype.kind == "f" else value.tolist()
    if is_instance_of(value, "enum", "Enum"):
        return value.value
    if hasattr(kind, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    for method in ("isoformat", "to_dicts", "tolist", "to_list", "total_seconds"):
        if hasattr(kind, method):
            return getattr(value, method)()
    if hasattr(kind, "keys") and hasattr(kind, "__getitem__"):
        return dict(value)
    if hasattr(kind, "__len__") and hasattr(kind, "__iter__"):
        return list(value)
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)


def mime_data(data: Any) -> dict[str, Any]:
    """Converts a MIME bundle as nbformat requires: JSON types to JSON, binary types to base 64, the rest to text."""
    if not isinstance(data, dict):
        raise TypeError(f"Display data must be a dict by MIME type, not {type(data).__name__}.")
    return {str(mime): _mime_value(str(mime), value) for mime, value in data.items() if value is not None}


def _mime_value(mime: str, value: Any) -> Any:
    if mime.endswith("json"):
        return plain(value)
    if not isinstance(value, (bytes, bytearray, memoryview)):
        return "".join(value) if isinstance(value, list) else str(value)
    if mime.startswith("text/") or mime.endswith("xml"):
        return bytes(value).decode("utf-8", "replace")
    from binascii import b2a_base64

    return b2a_base64(value, newline=False).decode()
