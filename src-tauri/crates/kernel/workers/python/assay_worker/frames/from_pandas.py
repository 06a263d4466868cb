"""Turns a pandas data frame into columns. Whatever does not pass unchanged gets a note or an error."""

from __future__ import annotations

import datetime
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from .column import ROW_LABELS, Column


def columns_of(frame: Any, notes: list[str]) -> list[Column]:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame()
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"host.write_frame takes a pandas, Polars or Arrow table, not a {type(frame).__name__}.")
    names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if not all(isinstance(name, str) for name in frame.columns):
        notes.append(f"The columns' names became text, such as {names[0]!r}.")
    if frame.attrs:
        notes.append("The data frame's attrs are left out.")
    if names[:1] == [ROW_LABELS]:
        notes.append(f"The column {ROW_LABELS!r} will be read as the rows' labels.")
    named = [*_index_columns(frame.index, notes), *zip(names, (values for _, values in frame.items()))]
    return [_column(name, values, notes) for name, values in named]


def _index_columns(index: Any, notes: list[str]) -> list[tuple[str, Any]]:
    if index.names == [None] and (index.empty or index.equals(pd.RangeIndex(len(index)))):
        return []
    if index.names == [None] and index.is_unique and not index.hasnans and index.inferred_type in ("string", "integer"):
        return [(ROW_LABELS, pd.Series(index))]
    names = [str(f"index_{level}" if name is None else name) for level, name in enumerate(index.names)]
    notes.append(f"The index became ordinary columns: {', '.join(map(repr, names))}.")
    return [(name, pd.Series(index.get_level_values(level))) for level, name in enumerate(names)]


def _column(name: str, values: Any, notes: list[str]) -> Column:
    if isinstance(values.dtype, pd.ArrowDtype):
        return _with_pyarrow(name, values)
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    missing = values.isna().to_numpy(dtype=bool)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _factor(name, values, missing, notes)
    kind = pd.api.types.infer_dtype(values[~missing])
    if kind in ("string", "empty"):
        return Column(name, "text", values.to_numpy(dtype=object, na_value="", copy=True).tolist(), missing)
    if kind == "boolean":
        return Column(name, "boolean", _filled(values, missing, "?"), missing)
    if kind == "integer":
        if not missing.all() and not -(2**63) <= int(values[~missing].min()) <= int(values[~missing].max()) < 2**63:
            raise ValueError(f"The column {name!r} has integers beyond 64 bits. Convert it to text or to floats.")
        return Column(name, "integer", _filled(values, missing, "<i8"), missing)
    if kind == "floating" and values.dtype != np.longdouble:
        return Column(name, "number", _filled(values, missing, "<f8"), missing)
    if kind == "date" and not any(isinstance(value, datetime.datetime) for value in values[~missing]):
        return Column(name, "date", _filled(values, missing, "<M8[D]").astype("<i4"), missing)
    if values.dtype == object and kind in ("datetime", "timedelta"):
        values = values.infer_objects()
    if values.dtype.kind in "mM":
        return _time(name, values, missing, notes)
    return _other(name, values, notes)


def _other(name: str, values: Any, notes: list[str]) -> Column:
    """Passes lists, decimals and the like. pyarrow would also force mixed values into a flat type, and change them."""
    advice = "Convert it to one type, or to text."
    if values.dtype == object and find_spec("pyarrow") is None:
        advice += " Lists, dictionaries, bytes and decimals need pyarrow."
    elif values.dtype == object and (column := _with_pyarrow(name, values)).kind == "other":
        notes.append(f"The column {name!r} is converted by pyarrow, to {column.values.type}.")
        return column
    kinds = ", ".join(sorted({type(value).__name__ for value in values.dropna()}))
    raise TypeError(f"The column {name!r} holds values that cannot be written unchanged ({kinds}). {advice}")


def _with_pyarrow(name: str, values: Any) -> Column:
    from .with_pyarrow import column_from_pandas

    return column_from_pandas(name, values)


def _filled(values: Any, missing: Any, storage: str) -> Any:
    filled = np.zeros(len(values), storage)
    filled[~missing] = values[~missing].to_numpy(dtype=storage)
    return filled


def _factor(name: str, values: Any, missing: Any, notes: list[str]) -> Column:
    categories = list(values.cat.categories)
    levels = [str(category) for category in categories]
    if len(set(levels)) < len(levels):
        raise ValueError(f"Two categories of the column {name!r} read the same as text. Rename one.")
    if not all(isinstance(category, str) for category in categories):
        notes.append(f"The categories of {name!r} became text, as R's levels are.")
    codes = _filled(values.cat.codes, missing, "<i4")
    return Column(name, "factor", codes, missing, levels=levels, is_ordered=bool(values.cat.ordered))


def _time(name: str, values: Any, missing: Any, notes: list[str]) -> Column:
    zone = None
    if getattr(values.dtype, "tz", None) is not None:
        zone = _zone_name(values.dtype.tz)
        if zone is None:
            zone = "UTC"
            notes.append(f"The time zone of {name!r} has no name, so the same moments are given in UTC.")
        values = values.dt.tz_convert(None)
    counts = np.where(missing, 0, values.to_numpy().view("i8"))
    kind = "timestamp" if values.dtype.kind == "M" else "duration"
    return Column(name, kind, counts, missing, unit=np.datetime_data(values.dtype)[0], zone=zone)


def _zone_name(zone: datetime.tzinfo) -> str | None:
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    offset = zone.utcoffset(None)
    if offset is None or offset.total_seconds() % 60:
        return None
    hours, minutes = divmod(abs(int(offset.total_seconds())) // 60, 60)
    return f"{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
