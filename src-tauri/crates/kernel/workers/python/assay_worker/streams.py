"""The cell's stdout and stderr: real text files that survive being closed, and the markers on them."""

from __future__ import annotations

import _thread
import io
import os
import sys
import time

from .system import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FLUSH_SECONDS = 0.1
_NAMES = {1: "stdout", 2: "stderr"}
_private: dict[int, int] = {}
_texts: dict[int, io.TextIOWrapper] = {}
_buffers: dict[int, io.BufferedIOBase] = {}
_marker = b""
_flush_c: Callable[[], object] | None = None
_flushing = _thread.allocate_lock()
_wake = _thread.allocate_lock()
_cell_running = False


def install(marker: str) -> None:
    global _marker
    _marker = marker.encode()
    for descriptor, name in _NAMES.items():
        _private[descriptor] = native.private_copy(descriptor)
        setattr(sys, name, _open(descriptor))
    native.on_fork(_before_fork, _flushing.release, _flushing.release)
    _wake.acquire()
    _thread.start_new_thread(_flush_partial_lines, ())


def _open(descriptor: int) -> io.TextIOWrapper:
    raw = io.FileIO(descriptor, "w", closefd=False)
    raw.name = f"<{_NAMES[descriptor]}>"
    buffer = io.BufferedWriter(raw)
    # Writing through leaves all pending text in the buffer, which another thread may safely flush.
    text = io.TextIOWrapper(buffer, "utf-8", "backslashreplace", "\n", line_buffering=True, write_through=True)
    vars(text).update(close=text.flush, mode="w")
    vars(buffer).update(close=buffer.flush)
    _texts[descriptor], _buffers[descriptor] = text, buffer
    setattr(sys, f"__{_NAMES[descriptor]}__", text)
    return text


def include_c() -> None:
    """Called before the first import that may load C code that prints: ctypes is too slow for every start."""
    global _flush_c
    if _flush_c is None:
        _flush_c = tuple
        try:  # noqa: SIM105 (contextlib is slow to import)
            _flush_c = native.prepare_c_streams()
        except (ImportError, OSError, ValueError, AttributeError):
            pass


def flush() -> None:
    own_stdout, own_stderr = _texts.values()
    outputs = [sys.stdout, sys.stderr]
    if outputs[0] is not own_stdout or outputs[1] is not own_stderr:
        outputs = list({id(stream): stream for stream in (*outputs, own_stdout, own_stderr)}.values())
    for stream in outputs:
        try:  # noqa: SIM105
            stream.flush()
        except Exception:  # A cell may put anything in sys.stdout.
            pass
    if _flush_c:
        _flush_c()


def mark() -> None:
    os.write(_private[1], _marker)
    os.write(_private[2], _marker)


def begin_cell() -> None:
    global _cell_running
    _cell_running = True
    if _wake.locked():
        _wake.release()


def end_cell() -> None:
    """Reopens what the cell closed. What it redirected stays so."""
    global _cell_running
    _cell_running = False
    for descriptor, name in _NAMES.items():
        try:
            os.get_inheritable(descriptor)
        except OSError:
            os.dup2(_private[descriptor], descriptor)
        if _is_closed(getattr(sys, name, None)):
            setattr(sys, name, _open(descriptor) if _is_closed(_texts[descriptor]) else _texts[descriptor])


def _is_closed(stream: object) -> bool:
    try:
        return stream is None or getattr(stream, "closed", False) is True
    except Exception:  # A detached stream raises.
        return True


def _before_fork() -> None:
    """The child must inherit neither pending text nor a buffer that is locked."""
    flush()
    _flushing.acquire()


def _flush_partial_lines() -> None:
    while _wake.acquire():
        time.sleep(_FLUSH_SECONDS)
        while _cell_running:
            with _flushing:
                try:
                    _buffers[1].flush()
                    _buffers[2].flush()
                except (OSError, ValueError):
                    pass
            time.sleep(_FLUSH_SECONDS)
