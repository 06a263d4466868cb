"""Passes data frames to and from R as Arrow files: with pyarrow where it is installed, and otherwise without it."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from typing import Any

from ..queries import introspect
from . import flat_file, from_pandas, to_pandas


def write(frame: Any, path: str | os.PathLike[str]) -> None:
    notes: list[str] = []
    if introspect.library_type(frame, "polars", "DataFrame"):
        frame = frame.to_arrow()
    if introspect.library_type(frame, "pyarrow", "Table"):
        from . import with_pyarrow

        columns = with_pyarrow.columns_of(frame)
    else:
        columns = from_pandas.columns_of(frame, notes)
    if not columns:
        raise ValueError("The data frame has no columns, so there is nothing to write.")
    # A column that is refused must not leave an earlier file half overwritten.
    data = _codec().encode(columns)
    with open(path, "wb") as file:
        file.write(data)
    _report(notes)


def read(path: str | os.PathLike[str]) -> Any:
    with open(path, "rb") as file:
        data = file.read()
    if not (data.startswith(flat_file.MAGIC) and data.endswith(flat_file.MAGIC)):
        raise ValueError(f"{os.fspath(path)} is not a whole Arrow file. Write it with host$write_frame in R.")
    notes: list[str] = []
    frame = to_pandas.frame_of(_codec().decode(data), notes)
    _report(notes)
    return frame


def _codec() -> Any:
    if find_spec("pyarrow") is None:
        return flat_file
    from . import with_pyarrow

    return with_pyarrow


def _report(notes: list[str]) -> None:
    for note in notes[:20]:
        print(f"Note: {note}", file=sys.stderr)
    if len(notes) > 20:
        print(f"Note: There are {len(notes) - 20} more notes on other columns.", file=sys.stderr)
