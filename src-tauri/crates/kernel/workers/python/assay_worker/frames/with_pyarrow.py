"""Reads and writes Arrow files with pyarrow, which also knows compressed files and nested columns."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from .column import Column


def encode(columns: list[Column]) -> Any:
    batch = pa.record_batch([_array(column) for column in columns], names=[column.name for column in columns])
    sink = pa.BufferOutputStream()
    # One batch without compression is what a reader without Arrow understands.
    with pa.ipc.new_file(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def decode(data: bytes) -> list[Column]:
    table = pa.ipc.open_file(data).read_all()
    table.validate(full=True)
    return columns_of(table)


def columns_of(table: Any) -> list[Column]:
    return [_column(name, values) for name, values in zip(table.column_names, table.columns)]


def column_from_pandas(name: str, values: Any) -> Column:
    try:
        return _column(name, pa.array(values))
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError(f"The column {name!r} cannot be written: {error}. Convert it to text.") from None


def _array(column: Column) -> Any:
    if column.kind == "other":
        return column.values
    values = pa.array(column.values, pa.string() if column.kind == "text" else None, mask=column.missing)
    if column.kind == "factor":
        return pa.DictionaryArray.from_arrays(values, pa.array(column.levels, pa.string()), ordered=column.is_ordered)
    times = {
        "date": pa.date32(),
        "timestamp": pa.timestamp(column.unit, column.zone),
        "duration": pa.duration(column.unit),
    }
    return values.cast(times.get(column.kind, values.type))


def _column(name: str, array: Any) -> Column:
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    kind = array.type
    missing = array.is_null().to_numpy(zero_copy_only=False)

    def stored_as(storage: Any, values: Any = array) -> Any:
        filler = False if storage == pa.bool_() else 0
        return values.cast(storage).fill_null(filler).to_numpy(zero_copy_only=False)

    if _is_text(kind) or pa.types.is_null(kind):
        return Column(name, "text", [text or "" for text in array.to_pylist()], missing)
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type) and not array.dictionary.null_count:
        codes = stored_as(pa.int32(), array.indices)
        return Column(name, "factor", codes, missing, levels=array.dictionary.to_pylist(), is_ordered=kind.ordered)
    if pa.types.is_boolean(kind):
        return Column(name, "boolean", stored_as(pa.bool_()), missing)
    if pa.types.is_integer(kind) and (kind != pa.uint64() or stored_as(kind).max(initial=0) < 2**63):
        return Column(name, "integer", stored_as(pa.int64()), missing)
    if pa.types.is_floating(kind):
        return Column(name, "number", stored_as(pa.float64()), missing)
    if pa.types.is_date32(kind):
        return Column(name, "date", stored_as(pa.int32()), missing)
    if pa.types.is_timestamp(kind):
        return Column(name, "timestamp", stored_as(pa.int64()), missing, unit=kind.unit, zone=kind.tz)
    if pa.types.is_duration(kind):
        return Column(name, "duration", stored_as(pa.int64()), missing, unit=kind.unit)
    return Column(name, "other", array, missing)


def _is_text(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view")
