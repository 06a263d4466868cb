"""Reads and writes Arrow files where pyarrow is not installed: one batch of flat columns, without compression.

The numbers of fields and types are those of the format's Schema.fbs, Message.fbs and File.fbs.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import flatbuffers as fb
from .column import STORAGE, TIME_UNITS, Column

MAGIC = b"ARROW1"
_VERSION = 4
_SCHEMA, _DICTIONARY, _BATCH = 1, 2, 3
_TYPE_IDS = {"integer": 2, "number": 3, "text": 5, "boolean": 6, "date": 8, "timestamp": 10, "duration": 18}
_BLOCK = "qi4xq"


def encode(columns: list[Column]) -> bytearray:
    file = bytearray(fb.padded(MAGIC))

    def add_message(kind: int, header: fb.Part, body: bytes = b"") -> tuple[int, int, int]:
        message = fb.root(fb.table(_VERSION, kind, header, len(body)))
        block = (len(file), 8 + len(message), len(body))
        file.extend(struct.pack("<ii", -1, len(message)) + message)
        file.extend(body)
        return block

    schema = fb.table(None, fb.vector([_field(number, column) for number, column in enumerate(columns)]))
    add_message(_SCHEMA, schema)
    dictionaries = []
    for number, column in enumerate(columns):
        if column.kind == "factor":
            header, body = _batch([Column(column.name, "text", column.levels, np.zeros(len(column.levels), bool))])
            dictionaries.append(add_message(_DICTIONARY, fb.table(number, header), body))
    batch = add_message(_BATCH, *_batch(columns))
    footer = fb.root(fb.table(_VERSION, schema, fb.structs(list(dictionaries)), fb.structs([batch])))
    file.extend(struct.pack("<ii", -1, 0) + footer + struct.pack("<i", len(footer)) + MAGIC)
    return file


def _field(number: int, column: Column) -> fb.Part:
    kind = "text" if column.kind == "factor" else column.kind
    unit = TIME_UNITS.index(column.unit)
    zone = fb.string(column.zone) if column.zone else None
    details: dict[str, Any] = {"integer": (64, 1), "number": (2,), "date": (0,), "timestamp": (unit, zone)}
    details["duration"] = (unit,)
    dictionary = fb.table(number, fb.table(32, 1), column.is_ordered) if column.kind == "factor" else None
    data_type = fb.table(*details.get(kind, ()))
    return fb.table(fb.string(column.name), 1, _TYPE_IDS[kind], data_type, dictionary, fb.vector([]))


def _batch(columns: list[Column]) -> tuple[fb.Part, bytes]:
    body = bytearray()
    places: list[tuple[int, ...]] = []
    for column in columns:
        for buffer in _buffers(column):
            places.append((len(body), len(buffer)))
            body += fb.padded(buffer)
    nodes: list[tuple[int, ...]] = [(len(column.missing), int(column.missing.sum())) for column in columns]
    return fb.table(nodes[0][0], fb.structs(nodes), fb.structs(places)), bytes(body)


def _buffers(column: Column) -> Iterator[bytes]:
    yield np.packbits(~column.missing, bitorder="little").tobytes()
    if column.kind == "boolean":
        yield np.packbits(column.values, bitorder="little").tobytes()
    elif column.kind == "text":
        texts = [text.encode() for text in column.values]
        ends = np.cumsum([0, *map(len, texts)])
        if ends[-1] >= 2**31:
            raise ValueError(f"The column {column.name!r} has over 2 GiB of text. Write the table in parts.")
        yield ends.astype("<i4").tobytes()
        yield b"".join(texts)
    else:
        yield column.values.astype(STORAGE[column.kind]).tobytes()


def decode(data: bytes) -> list[Column]:
    footer = fb.Table(data, len(data) - 10 - struct.unpack("<i", data[-10:-6])[0])
    batches = footer.structs(3, _BLOCK)
    if len(batches) != 1 or footer.table(1).number(0, "h"):
        raise _needs_pyarrow("This file's layout")
    levels = {}
    for block in footer.structs(2, _BLOCK):
        header = _header(data, block)
        words = Column("", "text", None, None)
        _fill([words], header.table(1), data, block)
        levels[header.number(0, "q")] = words.values
    columns = [_empty_column(field, levels) for field in footer.table(1).tables(1)]
    _fill(columns, _header(data, batches[0]), data, batches[0])
    return columns


def _needs_pyarrow(what: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(f"{what} can be read only with pyarrow. Install it.", name="pyarrow")


def _header(data: bytes, block: tuple[int, int, int]) -> fb.Table:
    return fb.Table(data, block[0] + 8).table(2)


def _empty_column(field: fb.Table, levels: dict[int, list[str]]) -> Column:
    kind = next((kind for kind, type_id in _TYPE_IDS.items() if type_id == field.number(2, "B")), "other")
    column = Column(field.string(0), kind, None, None)
    details = field.table(3)
    is_known = kind != "other"
    if field.has(4):
        dictionary = field.table(4)
        is_known = kind == "text" and dictionary.table(1).number(0, "i") == 32
        column.kind = "factor"
        column.levels = levels.get(dictionary.number(0, "q"), [])
        column.is_ordered = bool(dictionary.number(2, "B"))
    elif kind == "integer":
        is_known = details.number(0, "i") == 64 and details.number(1, "B") == 1
    elif kind == "number":
        is_known = details.number(0, "h") == 2
    elif kind == "date":
        is_known = details.number(0, "h", default=1) == 0
    elif kind == "timestamp":
        column.unit = TIME_UNITS[details.number(0, "h")]
        column.zone = details.string(1) or None
    elif kind == "duration":
        column.unit = TIME_UNITS[details.number(0, "h", default=1)]
    if not is_known:
        raise _needs_pyarrow(f"The column {column.name!r}")
    return column


def _fill(columns: list[Column], batch: fb.Table, data: bytes, block: tuple[int, int, int]) -> None:
    if batch.has(3):
        raise _needs_pyarrow("A compressed file")
    body = block[0] + block[1]
    buffers = (data[body + start : body + start + length] for start, length in batch.structs(2, "qq"))
    for column, (rows, nulls) in zip(columns, batch.structs(1, "qq")):
        present = next(buffers)
        column.missing = ~_bits(present, rows) if nulls else np.zeros(rows, bool)
        if column.kind == "boolean":
            column.values = _bits(next(buffers), rows)
        elif column.kind == "text":
            ends = np.frombuffer(next(buffers), "<i4", rows + 1 if rows else 0).tolist()
            text = next(buffers)
            column.values = [text[start:end].decode() for start, end in zip(ends, ends[1:])]
        else:
            column.values = np.frombuffer(next(buffers), STORAGE[column.kind], rows)


def _bits(data: bytes, count: int) -> Any:
    return np.unpackbits(np.frombuffer(data, "u1"), count=count, bitorder="little").astype(bool)
