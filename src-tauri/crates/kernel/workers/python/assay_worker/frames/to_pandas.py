"""Turns columns into a pandas data frame. Whatever does not pass unchanged gets a note or an error."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .column import ROW_LABELS, Column

# The days from 1970 to the first and the last date that Python has.
_FIRST_DAY = -719_162
_LAST_DAY = 2_932_896


def frame_of(columns: list[Column], notes: list[str]) -> Any:
    arrays = [_values(column, notes) for column in columns]
    names = [column.name for column in columns]
    # Columns are set by position, since two may have one name.
    frame = pd.DataFrame(dict(enumerate(arrays)))
    if names[:1] == [ROW_LABELS]:
        frame = frame.set_index(0).rename_axis(None)
        del names[0]
    frame.columns = names
    return frame


def _values(column: Column, notes: list[str]) -> Any:
    missing = column.missing
    if column.kind == "other":
        notes.append(f"The column {column.name!r} keeps Arrow's type {column.values.type}.")
        return pd.arrays.ArrowExtensionArray(column.values)
    if column.kind == "text":
        texts = pd.Series([None if absent else text for text, absent in zip(column.values, missing)], dtype=object)
        return texts.infer_objects()
    if column.kind == "factor":
        return pd.Categorical.from_codes(np.where(missing, -1, column.values), column.levels, column.is_ordered)
    if column.kind == "number":
        if np.isnan(column.values[~missing]).any():
            notes.append(f"The column {column.name!r} has NaN, which pandas does not tell from a missing value.")
        return np.where(missing, np.nan, column.values)
    if column.kind == "date":
        return _dates(column)
    if column.kind in ("timestamp", "duration"):
        return _times(column, notes)
    # A float could not hold every integer, so missing values need pandas' nullable types.
    nullable = pd.arrays.BooleanArray if column.kind == "boolean" else pd.arrays.IntegerArray
    return nullable(column.values.copy(), missing.copy()) if missing.any() else column.values


def _dates(column: Column) -> Any:
    days = np.where(column.missing, 0, column.values)
    if ((days < _FIRST_DAY) | (days > _LAST_DAY)).any():
        raise ValueError(f"The column {column.name!r} has dates outside the years 1 to 9999, which Python lacks.")
    dates = days.astype("M8[D]").astype(object)
    dates[column.missing] = None
    return pd.Series(dates, dtype=object)


def _times(column: Column, notes: list[str]) -> Any:
    counts = np.where(column.missing, np.iinfo("i8").min, column.values)
    times = pd.Series(counts.view(f"{'M' if column.kind == 'timestamp' else 'm'}8[{column.unit}]"))
    if column.zone is None:
        return times
    times = times.dt.tz_localize("UTC")
    try:
        return times.dt.tz_convert(column.zone)
    except (KeyError, ValueError):
        notes.append(f"Python lacks the time zone {column.zone!r}, so {column.name!r} has the same moments in UTC.")
        return times
