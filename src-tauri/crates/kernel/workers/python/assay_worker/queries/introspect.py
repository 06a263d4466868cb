"""Reads a value's shape, size and preview without calling any method that the user wrote."""

from __future__ import annotations

import sys
from itertools import islice
from typing import Any

MAX_PREVIEW = 120
_ITEMS = 8
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}
_ARRAYS = (
    ("numpy", "ndarray"),
    ("pandas", "DataFrame"),
    ("pandas", "Series"),
    ("pandas", "Index"),
    ("polars", "DataFrame"),
    ("polars", "Series"),
    ("pyarrow", "Table"),
    ("torch", "Tensor"),
    ("xarray", "DataArray"),
    ("anndata", "AnnData"),
    ("scipy.sparse", "spmatrix"),
    ("scipy.sparse", "sparray"),
)
# The values of these modules are small, and printing them runs no other code.
_PLAIN = (
    "datetime",
    "decimal",
    "fractions",
    "pathlib",
    "uuid",
    "pandas._libs.tslibs",
    "pandas._libs.missing",
    "pandas._libs.interval",
)


def class_attribute(kind: type, name: str) -> Any:
    """Reads an attribute such as `__mro__` from a class, bypassing its metaclass."""
    return vars(type)[name].__get__(kind)


def type_name(value: object) -> str:
    return str(class_attribute(type(value), "__name__"))


def has_type(value: object, kind: type) -> bool:
    """Works like `isinstance`, which would read the value's `__class__` and so could run the user's code."""
    return any(base is kind for base in class_attribute(type(value), "__mro__"))


def library_type(value: object, module: str, name: str) -> Any:
    """Returns the library's class if the value is an instance of it, and otherwise None."""
    loaded = sys.modules.get(module)
    kind = object.__getattribute__(loaded, "__dict__").get(name) if loaded is not None else None
    return kind if kind is not None and has_type(value, kind) else None


def as_library_array(value: Any) -> Any:
    """Returns an array or table as an instance of its library's own class, whose methods are safe, or else None."""
    kind = next(filter(None, (library_type(value, *where) for where in _ARRAYS)), None)
    if kind is None:
        return None
    package = kind.__module__.partition(".")[0]
    if str(class_attribute(type(value), "__module__")).partition(".")[0] == package:
        return value
    if package == "numpy":
        return kind.view(value, kind)
    return kind(value, copy=False) if package == "pandas" else None


def shape(value: Any) -> list[int] | None:
    if (array := as_library_array(value)) is not None:
        return [int(length) for length in array.shape]
    kind = next((kind for kind in (*_BRACKETS, str, bytes, bytearray) if has_type(value, kind)), None)
    return [kind.__len__(value)] if kind else None


def size(value: Any) -> int | None:
    """Estimates the size in bytes. A container is sampled, and a table's size excludes the strings it points to."""
    if (array := as_library_array(value)) is not None:
        return _array_size(array)
    if any(type(value) is kind for kind in (int, float, bool, complex, str, bytes, bytearray, range)):
        return sys.getsizeof(value)
    if not any(type(value) is kind for kind in _BRACKETS):
        return None
    sample = list(islice(value.values() if type(value) is dict else value, 20))
    sizes = [sys.getsizeof(item) if any(type(item) is k for k in _BRACKETS) else size(item) or 0 for item in sample]
    return sys.getsizeof(value) + sum(sizes) * len(value) // max(len(sample), 1)


def _array_size(array: Any) -> int | None:
    if library_type(array, "pandas", "DataFrame"):
        sample = array.iloc[:, :100]
        return int(sample.memory_usage(index=False).sum() * array.shape[1] / max(sample.shape[1], 1))
    if hasattr(type(array), "estimated_size"):
        return int(array.estimated_size())
    return int(array.nbytes) if hasattr(type(array), "nbytes") else None


def preview(value: object, limit: int = MAX_PREVIEW) -> str:
    text = _preview(value, 2, limit)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def is_plain(value: Any) -> bool:
    """Whether `repr` and `str` are safe and quick."""
    kind = type(value)
    if kind is int:
        return bool(value.bit_length() < 10_000)
    module = str(class_attribute(kind, "__module__"))
    if module in ("pandas", "pandas.api.typing"):
        return type_name(value) in ("Timestamp", "Timedelta", "Period", "Interval", "NAType", "NaTType")
    if module == "numpy":
        return bool(library_type(value, "numpy", "generic")) and type_name(value) not in ("void", "record")
    listed = any(f"{module}.".startswith(f"{name}.") for name in _PLAIN)
    return listed or any(kind is simple for simple in (type(None), bool, float, complex, range))


def _preview(value: Any, depth: int, limit: int) -> str:
    if is_plain(value):
        return str(value)
    for text in (str, bytes, bytearray):
        if has_type(value, text):
            return repr(text.__getitem__(value, slice(limit)))
    if kind := next((kind for kind in _BRACKETS if has_type(value, kind)), None):
        first = islice(dict.items(value) if kind is dict else kind.__iter__(value), _ITEMS if depth else 0)
        items = [": ".join(_preview(p, depth - 1, limit) for p in (i if kind is dict else [i])) for i in first]
        return _BRACKETS[kind][0] + ", ".join(items + ["…"] * (kind.__len__(value) > len(items))) + _BRACKETS[kind][1]
    if depth and (array := as_library_array(value)) is not None:
        return _array_preview(array, limit)
    if has_type(value, type):
        return f"class {class_attribute(value, '__name__')}"
    if type(value) is type(_preview):
        return f"{value.__name__}({', '.join(value.__code__.co_varnames[: value.__code__.co_argcount])})"
    return f"<{type_name(value)}>"


def _array_preview(array: Any, limit: int) -> str:
    if library_type(array, "pandas", "DataFrame") or library_type(array, "polars", "DataFrame"):
        return ", ".join(name if type(name) is str else _preview(name, 1, limit) for name in array.columns[:40])
    if library_type(array, "numpy", "ndarray"):
        first = array.flat[: _ITEMS + 1].tolist()
    elif library_type(array, "pandas", "Series") or library_type(array, "pandas", "Index"):
        first = array.take(range(min(len(array), _ITEMS + 1))).tolist()
    else:
        return f"<{type_name(array)}>"
    return f"{array.dtype} {_preview(first, 1, limit)}"
