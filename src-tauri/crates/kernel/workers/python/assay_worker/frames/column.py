"""A column as an Arrow file holds it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

# The name of the column that holds R's row names and pandas' unnamed index.
ROW_LABELS = "_row"
TIME_UNITS = ("s", "ms", "us", "ns")
# The NumPy type of the values of each kind, apart from text, which is a list, and `other`, which is pyarrow's array.
STORAGE = {
    "boolean": "?",
    "integer": "<i8",
    "number": "<f8",
    "date": "<i4",
    "timestamp": "<i8",
    "duration": "<i8",
    "factor": "<i4",
}


@dataclass
class Column:
    name: str
    kind: str
    # Dates are days since 1970, times are counts of `unit`, and factors are positions in `levels`.
    values: Any
    # Where this array is true, the value means nothing.
    missing: Any
    unit: str = "us"
    zone: str | None = None
    levels: list[str] = field(default_factory=list)
    is_ordered: bool = False
