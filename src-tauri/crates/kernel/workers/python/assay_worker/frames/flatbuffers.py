"""The little of the FlatBuffers format that an Arrow file's headers need."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import Any, NamedTuple


class Part(NamedTuple):
    """A table, a vector or a string with all that it points to. Its length is a multiple of 8."""

    data: bytes
    start: int


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def table(*fields: Part | int | None) -> Part:
    """Every field gets 8 bytes, which keeps all of them aligned. A number is valid there at any smaller width too."""
    slots = [0 if value is None else 8 + 8 * number for number, value in enumerate(fields)]
    layout = padded(struct.pack(f"<{2 + len(slots)}H", 4 + 2 * len(slots), 8 + 8 * len(slots), *slots))
    return Part(layout + _linked(struct.pack("<q", len(layout)), fields, "<q"), len(layout))


def vector(parts: list[Part]) -> Part:
    return Part(_linked(struct.pack("<i", len(parts)), parts, "<i"), 0)


def structs(rows: list[tuple[int, ...]]) -> Part:
    """A vector of structs whose fields take 8 bytes each."""
    numbers = [number for row in rows for number in row]
    return Part(struct.pack(f"<4xi{len(numbers)}q", len(rows), *numbers), 4)


def string(text: str) -> Part:
    data = text.encode()
    return Part(padded(struct.pack("<i", len(data)) + data + b"\0"), 0)


def root(part: Part) -> bytes:
    return struct.pack("<q", 8 + part.start) + part.data


def _linked(head: bytes, items: Iterable[Part | int | None], slot: str) -> bytes:
    """Lays out a slot for each item after `head`, and then the parts that the slots point to."""
    items = list(items)
    width = struct.calcsize(slot)
    end = len(padded(bytes(len(head) + width * len(items))))
    slots = bytearray(head)
    for item in items:
        if isinstance(item, Part):
            slots += struct.pack(slot, end + item.start - len(slots))
            end += len(item.data)
        else:
            slots += struct.pack(slot, item or 0)
    return padded(bytes(slots)) + b"".join(item.data for item in items if isinstance(item, Part))


class Table:
    """Reads the table that the offset at `pointer` leads to. Fields are asked for by their number."""

    def __init__(self, data: bytes, pointer: int) -> None:
        self._data = data
        self._start = self._follow(pointer)

    def has(self, field: int) -> bool:
        return self._position(field) != 0

    def number(self, field: int, form: str, default: int = 0) -> int:
        return self._read(form, self._position(field)) if self.has(field) else default

    def table(self, field: int) -> Table:
        return Table(self._data, self._position(field))

    def tables(self, field: int) -> list[Table]:
        start, count = self._vector(field)
        return [Table(self._data, start + 4 * index) for index in range(count)]

    def structs(self, field: int, form: str) -> list[Any]:
        start, count = self._vector(field)
        return list(struct.iter_unpack(f"<{form}", self._data[start : start + count * struct.calcsize(f"<{form}")]))

    def string(self, field: int) -> str:
        start, count = self._vector(field)
        return self._data[start : start + count].decode()

    def _read(self, form: str, position: int) -> int:
        return int(struct.unpack_from(f"<{form}", self._data, position)[0])

    def _follow(self, pointer: int) -> int:
        return pointer + self._read("I", pointer)

    def _position(self, field: int) -> int:
        layout = self._start - self._read("i", self._start)
        slot = 4 + 2 * field
        offset = self._read("H", layout + slot) if slot < self._read("H", layout) else 0
        return self._start + offset if offset else 0

    def _vector(self, field: int) -> tuple[int, int]:
        if not self.has(field):
            return 0, 0
        start = self._follow(self._position(field))
        return start + 4, self._read("I", start)
