"""The snapshot's file format: a header line, then blocks that each have a kind, a length and a checksum.

A record consists of its pickle in pieces, the large buffers that were left out of the pickle, and its label. A buffer's
checksum covers only its length: the app hashes the whole stream, and a second pass would take as long as writing.
"""

from __future__ import annotations

import io
import marshal
import mmap
import struct
import sys
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

FORMAT = 1
_TITLE = b"Assay Python snapshot"
_PYTHON = f"{sys.implementation.name}-{sys.version_info[0]}.{sys.version_info[1]}"
_HEAD = struct.Struct("<cQI")
_CHECK = struct.Struct("<I")
_PIECE = b"P"
_BUFFER = b"B"
_LABEL = b"L"
_DISCARD = b"D"
_END = b"E"


class Buffer(NamedTuple):
    size: int
    parts: Iterable[memoryview]


class Record(NamedTuple):
    kind: str
    name: str
    pickle: io.BytesIO
    buffers: list[Any]
    size: int


class WriteError(BaseException):
    """A failed write. It is not an `Exception`, so that it is never blamed on the value that was being written."""


class Writer:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._put(b"%s %d %s\n" % (_TITLE, FORMAT, _PYTHON.encode()))

    def write(self, piece: Any) -> None:
        self._block(_PIECE, piece.raw() if hasattr(piece, "raw") else piece)

    def keep(self, kind: str, name: str, buffers: list[Buffer]) -> None:
        for buffer in buffers:
            self._head(_BUFFER, buffer.size, 0)
            for part in buffer.parts:
                self._put(part)
        self._block(_LABEL, marshal.dumps((kind, name), 2))

    def discard(self) -> None:
        """Tells the reader to drop the pieces written since the last record."""
        self._block(_DISCARD, b"")

    def end(self) -> None:
        self._block(_END, b"")

    def _block(self, kind: bytes, data: bytes) -> None:
        self._head(kind, len(data), crc32(data))
        self._put(data)

    def _head(self, kind: bytes, size: int, checksum: int) -> None:
        head = _HEAD.pack(kind, size, checksum)
        self._put(head + _CHECK.pack(crc32(head)))

    def _put(self, data: bytes | memoryview) -> None:
        try:
            self._file.write(data)
        except OSError as error:
            raise WriteError(error.strerror) from None


def records(file: io.BufferedReader) -> Iterator[Record]:
    _check_first_line(file.readline(100))
    pickle = io.BytesIO()
    buffers: list[Any] = []
    while True:
        head = _read(file, _HEAD.size)
        _verify(head, _CHECK.unpack(_read(file, _CHECK.size))[0])
        kind, size, checksum = _HEAD.unpack(head)
        if kind == _END:
            return
        if kind == _BUFFER:
            buffers.append(_read_buffer(file, size))
        elif kind == _PIECE:
            _copy(file, size, checksum, pickle)
        else:
            if kind == _LABEL:
                label = _read(file, size)
                _verify(label, checksum)
                total = pickle.tell() + sum(map(len, buffers))
                pickle.seek(0)
                what, name = marshal.loads(label)
                yield Record(what, name, pickle, buffers, total)
            pickle = io.BytesIO()
            buffers = []


def _check_first_line(line: bytes) -> None:
    words = line[len(_TITLE) :].decode("ascii", "replace").split()
    if not line.startswith(_TITLE) or not line.endswith(b"\n") or len(words) != 2:
        raise ValueError("The snapshot is damaged: it does not start as a Python snapshot does.")
    if words[0] != str(FORMAT):
        raise ValueError(
            "The snapshot was saved by another version of Assay. Use that version, or run the cells again."
        )
    if words[1] != _PYTHON:
        then, now = (name.replace("cpython-", "Python ") for name in (words[1], _PYTHON))
        raise ValueError(f"The snapshot was saved by {then}, and this is {now}. Use {then}, or run the cells again.")


def _read(file: io.BufferedReader, size: int) -> bytes:
    data = file.read(size)
    _expect(len(data), size)
    return data


def _copy(file: io.BufferedReader, size: int, checksum: int, target: io.BytesIO) -> None:
    running = 0
    while size:
        part = _read(file, min(size, 1 << 20))
        size -= target.write(part)
        running = crc32(part, running)
    _verify(b"", checksum, running)


def _read_buffer(file: io.BufferedReader, size: int) -> Any:
    """Reads a buffer. A large one goes into an anonymous map, which unlike a `bytearray` is not zeroed first."""
    memory = bytearray(size) if size < 4 << 20 else mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if isinstance(memory, mmap.mmap) and (advice := getattr(mmap, "MADV_HUGEPAGE", None)):
        with suppress(OSError):
            memory.madvise(advice)  # type: ignore[attr-defined,unused-ignore]
    _expect(file.readinto(memory), size)
    return memory


def _expect(got: int, size: int) -> None:
    if got != size:
        raise ValueError("The snapshot is damaged: it ends too early.")


def _verify(data: bytes, checksum: int, start: int = 0) -> None:
    if crc32(data, start) != checksum:
        raise ValueError("The snapshot is damaged: a checksum does not match.")
