"""Reads a snapshot on its own thread, so that data arrives while the first values import their libraries."""

from __future__ import annotations

import _thread
import sys
from _queue import SimpleQueue
from collections.abc import Iterator

from ..system import native
from . import stream

# Reading pauses while more than this is waiting to be loaded, since loading a value may copy its data.
_AHEAD_BYTES = 256 << 20
# The reader needs the interpreter's lock after each mebibyte, and would otherwise wait 5 ms for it.
_SWITCH_SECONDS = 0.0005


class Prefetcher:
    """Iterates over a snapshot's records. Leaving the `with` block waits until the file is closed."""

    def __init__(self, path: str) -> None:
        self._path = path
        # `None` marks the end of either queue.
        self._ready: SimpleQueue[stream.Record | BaseException | None] = SimpleQueue()
        self._used: SimpleQueue[int | None] = SimpleQueue()
        self._reading = _thread.allocate_lock()
        self._switch_seconds = sys.getswitchinterval()

    def __enter__(self) -> Prefetcher:
        self._reading.acquire()
        _thread.start_new_thread(self._read, ())
        sys.setswitchinterval(_SWITCH_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        sys.setswitchinterval(self._switch_seconds)
        self._used.put(None)
        self._reading.acquire()

    def __iter__(self) -> Iterator[stream.Record]:
        while (record := self._ready.get()) is not None:
            if isinstance(record, BaseException):
                raise record
            yield record
            self._used.put(record.size)

    def _read(self) -> None:
        try:
            self._fill()
            self._ready.put(None)
        except BaseException as error:
            self._ready.put(error)
        finally:
            self._reading.release()

    def _fill(self) -> None:
        waiting = 0
        with open(self._path, "rb") as file:
            native.enlarge_pipe(file.fileno())
            for record in stream.records(file):
                self._ready.put(record)
                waiting += record.size
                del record
                while waiting > _AHEAD_BYTES or not self._used.empty():
                    if (size := self._used.get()) is None:
                        return
                    waiting -= size
