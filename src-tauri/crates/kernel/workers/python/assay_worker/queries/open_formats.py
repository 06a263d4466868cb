"""Makes a file readable that is still being written, in formats that are otherwise whole only once they are closed.

Each change is one that the writer's later output replaces, so the closed file holds the same data.
"""

from __future__ import annotations

import os
import struct
import sys
from typing import Any

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# Version 3 of the superblock, with 8-byte offsets and lengths, and marked as open by a single writer.
_HDF5_OPEN_SUPERBLOCK = _HDF5_SIGNATURE + bytes((3, 8, 8, 1))
_HDF5_CHECKED_BYTES = 44
_EMPTY_LAST_DEFLATE_BLOCK = b"\x03\x00"
_MASK = 0xFFFFFFFF


def end_gzip(file: Any) -> None:
    """Writes the trailer beyond the writer's position. Call it right after `flush`."""
    raw = file.fileobj
    # A file that is open for appending cannot go back to write over it.
    if raw.seekable() and "a" not in raw.mode:
        position = raw.tell()
        raw.write(_EMPTY_LAST_DEFLATE_BLOCK + struct.pack("<II", file.crc, file.size & _MASK))
        raw.seek(position)
        raw.flush()


def end_zip(archive: Any) -> None:
    """Writes the directory where the next member will go."""
    if archive._didModify and archive._seekable and not archive._writing:
        archive.fp.seek(archive.start_dir)
        archive._write_end_record()


def unmark_hdf5(descriptor: int) -> None:
    """HDF5 refuses a file that is marked as open, as its copy would stay. The writer's lock still guards it."""
    if sys.platform == "win32":  # There a second write would move the writer's position.
        return
    superblock = os.pread(descriptor, _HDF5_CHECKED_BYTES + 4, 0)
    checked, checksum = superblock[:_HDF5_CHECKED_BYTES], superblock[_HDF5_CHECKED_BYTES:]
    if checked.startswith(_HDF5_OPEN_SUPERBLOCK) and checksum == _lookup3(checked):
        closed = checked[:11] + b"\0" + checked[12:]
        os.pwrite(descriptor, closed + _lookup3(closed), 0)


def _lookup3(data: bytes) -> bytes:
    """Bob Jenkins's hash of that name, which is HDF5's checksum."""

    def rotated(value: int, bits: int) -> int:
        return (value << bits | value >> 32 - bits) & _MASK

    a = b = c = (0xDEADBEEF + len(data)) & _MASK
    for start in range(0, len(data), 12):
        x, y, z = struct.unpack("<III", data[start : start + 12].ljust(12, b"\0"))
        a, b, c = (a + x) & _MASK, (b + y) & _MASK, (c + z) & _MASK
        if start + 12 < len(data):
            for bits in (4, 6, 8, 16, 19, 4):
                a, b, c = b, (c + b) & _MASK, ((a - c) & _MASK) ^ rotated(c, bits)
    for bits in (14, 11, 25, 16, 4, 14, 24):
        a, b, c = b, ((c ^ b) - rotated(b, bits)) & _MASK, a
    return struct.pack("<I", b)
