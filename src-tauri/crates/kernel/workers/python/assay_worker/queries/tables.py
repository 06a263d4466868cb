"""A page of a data frame or an array, with every value as text."""

from __future__ import annotations

from typing import Any

from ..channel import Frame
from . import introspect, members

MAX_ROWS = 10_000
MAX_COLUMNS = 1000
MAX_VALUES = 200_000
MAX_TEXT = 1000
_TABLES = (("pandas", "DataFrame"), ("pandas", "Series"), ("polars", "DataFrame"), ("pyarrow", "Table"))
# Maps each column type to the prefixes of the type names that these libraries use for it.
_TYPES = {
    "text": ("interval", "timedelta"),
    "boolean": ("bool",),
    "integer": ("int", "uint"),
    "number": ("float", "double", "decimal", "halffloat"),
    "date": ("date", "timestamp"),
}

# A column's name, its type, and its values on the page.
Column = tuple[object, object, list[Any]]


def is_table(value: object) -> bool:
    array = introspect.as_library_array(value)
    if introspect.library_type(array, "numpy", "ndarray"):
        return array.ndim in ((1,) if array.dtype.names else (1, 2))
    return any(introspect.library_type(array, *where) for where in _TABLES)


def answer(request: Frame) -> Frame:
    name = request["name"]
    value = members.find(name, request.get("path") or [])
    if not is_table(value):
        what = f"That member of {name}" if request.get("path") else name
        raise TypeError(f"{what} is a {introspect.type_name(value)}, which is not a table.")
    table = introspect.as_library_array(value)
    width = min(table.shape[1], MAX_COLUMNS) if len(table.shape) > 1 else 1
    start = min(max(request.get("offset") or 0, 0), len(table))
    limit = request.get("limit")
    rows = slice(start, start + min(max(100 if limit is None else limit, 0), MAX_ROWS, MAX_VALUES // max(width, 1)))
    read = {"pandas": _pandas, "numpy": _numpy, "polars": _polars, "pyarrow": _arrow}
    columns = read[type(table).__module__.partition(".")[0]](table, rows)
    return {
        "columns": [{"name": _heading(heading), "type": _type(kind)} for heading, kind, _ in columns],
        "rows": [[_text(value) for value in row] for row in zip(*(values for _, _, values in columns))],
        "row_count": len(table),
    }


def _pandas(table: Any, rows: slice) -> list[Column]:
    page = table.iloc[rows].to_frame() if table.ndim == 1 else table.iloc[rows, :MAX_COLUMNS]
    index = page.index
    has_default_index = introspect.type_name(index) == "RangeIndex" and index.name is None
    labels = (
        []
        if has_default_index
        else [(index.names[n] or "index", index.get_level_values(n)) for n in range(index.nlevels)]
    )
    return [(name, values.dtype, _pandas_values(values)) for name, values in [*labels, *page.items()]]


def _pandas_values(column: Any) -> list[Any]:
    # Keep NumPy's scalars: they print a 32-bit 0.1 as 0.1, which a Python float would not.
    values = list(column.array)
    if column.dtype.kind == "M" and all(v != v or v == v.normalize() for v in values if introspect.is_plain(v)):
        values = [v if v != v or v.tzinfo else v.date() for v in values]
    return [None if missing else value for value, missing in zip(values, column.isna())]


def _numpy(array: Any, rows: slice) -> list[Column]:
    if array.dtype.names:
        return [(name, array.dtype[name], list(array[name][rows])) for name in array.dtype.names[:MAX_COLUMNS]]
    page = array[rows, None] if array.ndim == 1 else array[rows, :MAX_COLUMNS]
    return [(n, array.dtype, list(page[:, n].flat)) for n in range(page.shape[1])]


def _polars(table: Any, rows: slice) -> list[Column]:
    return [(column.name, column.dtype, column.to_list()) for column in table[rows].get_columns()[:MAX_COLUMNS]]


def _arrow(table: Any, rows: slice) -> list[Column]:
    page = table.slice(rows.start, rows.stop - rows.start)
    return [(name, c.type, c.to_pylist()) for name, c in zip(page.column_names, page.columns[:MAX_COLUMNS])]


def _type(kind: object) -> str:
    return next((name for name, starts in _TYPES.items() if str(kind).lower().startswith(starts)), "text")


def _heading(name: object) -> str:
    return " ".join(map(_text, name)).strip() if type(name) is tuple else _text(name)


def _text(value: Any) -> str:
    """Formats a cell of the table. A missing value becomes an empty string."""
    if value is None or introspect.type_name(value) == "MaskedConstant":
        return ""
    if introspect.has_type(value, str):
        text = str.__getitem__(value, slice(MAX_TEXT + 1))
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"
    return introspect.preview(value, MAX_TEXT)
