"""Flushes the buffers of the files that cells left open, so that a copy of such a file is complete."""

from __future__ import annotations

import gc
import io
import os
import sys
from contextlib import suppress
from typing import Any

from .. import accesses, channel
from . import open_formats

Identity = tuple[int, int]
# The methods that flush files, HDF5 and NetCDF stores and the like, and the attributes that hold their paths.
_FLUSHES = ("flush", "sync")
_NAMES = ("filename", "filepath", "name")
_WINDOWS_DESCRIPTORS = 512


def answer(request: channel.Frame) -> dict[str, list[str]]:
    """Flushes the request's `paths`, which the app knows to be open, and the open files that this process knows of."""
    known = {identity: path for path in accesses.written if (identity := _identity(path))}
    descriptors = _open_for_writing()
    open_files = descriptors.keys() & known.keys()
    mapped = accesses.mapped & (known.keys() if _maps_hide_descriptors() else open_files)
    to_flush = open_files | {identity for path in request["paths"] if (identity := _identity(path))}
    if to_flush:
        _flush(to_flush)
    for identity in to_flush & descriptors.keys():
        with suppress(OSError):  # The descriptor cannot be read from.
            open_formats.unmark_hdf5(descriptors[identity])
    return {"open": [known[identity] for identity in open_files], "mapped": [known[identity] for identity in mapped]}


def _identity(file: str | int) -> Identity | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _open_for_writing() -> dict[Identity, int]:
    """Returns one descriptor for each file that is open for writing."""
    if sys.platform == "win32":
        descriptors = list(range(_WINDOWS_DESCRIPTORS))
    else:
        import fcntl

        descriptors = []
        for descriptor in map(int, os.listdir("/dev/fd")):
            with suppress(OSError):
                if fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
                    descriptors.append(descriptor)
    return {identity: descriptor for descriptor in descriptors if (identity := _identity(descriptor))}


def _maps_hide_descriptors() -> bool:
    """Whether a memory map may be open with no descriptor. On Windows it keeps a handle, which cannot be listed."""
    if sys.platform != "win32" or not accesses.mapped:
        return False
    kind = sys.modules["mmap"].mmap
    return any(type(value) is kind and not value.closed for value in gc.get_referrers(kind))


def _flush(files: set[Identity]) -> None:
    """Flushes only objects that refer to these files. `flush` on a database session, say, would run queries."""
    objects = gc.get_objects()
    methods = {kind: method for kind in set(map(type, objects)) if (method := _flush_method(kind))}
    for value in objects:
        if type(value) in methods:
            with suppress(Exception):
                if _file_of(value) in files:
                    getattr(value, methods[type(value)])()
    # These come last, because any text wrappers around them had to be flushed first.
    for module, name, end in (
        ("gzip", "GzipFile", open_formats.end_gzip),
        ("zipfile", "ZipFile", open_formats.end_zip),
    ):
        kind = getattr(sys.modules.get(module), name, None)
        for value in objects if kind else ():
            if type(value) is kind:
                with suppress(Exception):
                    if _file_of(value) in files:
                        end(value)
    if sys.platform != "win32" and "ctypes" in sys.modules:
        sys.modules["ctypes"].CDLL(None).fflush(None)


def _flush_method(kind: type) -> str | None:
    return next((name for name in _FLUSHES if any(name in vars(base) for base in kind.__mro__)), None)


def _file_of(value: Any) -> Identity | None:
    if isinstance(value, io.IOBase):
        # Asking a spooled temporary file for its descriptor would move it to the disk.
        return _identity(value.fileno()) if getattr(value, "name", None) is not None and value.writable() else None
    for attribute in _NAMES:
        name: Any = getattr(value, attribute, None)
        name = name() if attribute == "filepath" and callable(name) else name
        if isinstance(name, (str, os.PathLike)):
            return _identity(os.fspath(name))
    return None
