"""Makes a file readable while it is still being written, in formats that are otherwise valid only once closed.

The writer's later output overwrites each change made here, so the closed file holds the same data.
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
    # A file that is open for appending could not go back and overwrite the trailer.
    if raw.seekable() and "a" not in raw.mode:
        position = raw.tell()
        raw.write(_EMPTY_LAST_DEFLATE_BLOCK + struct.pack("<II", file.crc, file.size & _MASK))
        raw.seek(position)
        raw.flush()


def end_zip(archive: Any) -> None:
    """Writes the archive's central directory at the position where the next member will go."""
    if archive._didModify and archive._seekable and not archive._writing:
        archive.fp.seek(archive.start_dir)
        archive._write_end_record()


def unmark_hdf5(descriptor: int) -> None:
    """Clears HDF5's "open" flag, which would make a copy unreadable. The writer's lock still guards the file."""
    if sys.platform == "win32":  # On Windows, a second write would move the writer's position.
        return
    superblock = os.pread(descriptor, _HDF5_CHECKED_BYTES + 4, 0)
    checked = superblock[:_HDF5_CHECKED_BYTES]
    checksum = superblock[_HDF5_CHECKED_BYTES:]
    if checked.startswith(_HDF5_OPEN_SUPERBLOCK) and checksum == _lookup3(checked):
        closed = checked[:11] + b"\0" + checked[12:]
        os.pwrite(descriptor, closed + _lookup3(closed), 0)


def _lookup3(data: bytes) -> bytes:
    """Computes Bob Jenkins's lookup3 hash, which is HDF5's checksum."""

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
