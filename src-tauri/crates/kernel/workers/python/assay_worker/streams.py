"""The cells' stdout and stderr, which are real text files that survive being closed, and their ordering markers."""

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
_private_descriptors: dict[int, int] = {}
_texts: dict[int, io.TextIOWrapper] = {}
_buffers: dict[int, io.BufferedIOBase] = {}
_marker = b""
_flush_c: Callable[[], object] | None = None
_flush_lock = _thread.allocate_lock()
_wake_flusher = _thread.allocate_lock()
_cell_running = False


def install(marker: str) -> None:
    global _marker
    _marker = marker.encode()
    for descriptor, name in _NAMES.items():
        _private_descriptors[descriptor] = native.private_copy(descriptor)
        setattr(sys, name, _open(descriptor))
    native.on_fork(_before_fork, _flush_lock.release, _flush_lock.release)
    _wake_flusher.acquire()
    _thread.start_new_thread(_flush_partial_lines, ())


def _open(descriptor: int) -> io.TextIOWrapper:
    raw = io.FileIO(descriptor, "w", closefd=False)
    raw.name = f"<{_NAMES[descriptor]}>"
    buffer = io.BufferedWriter(raw)
    # With `write_through`, all pending text is in the binary buffer, which another thread can safely flush.
    text = io.TextIOWrapper(buffer, "utf-8", "backslashreplace", "\n", line_buffering=True, write_through=True)
    vars(text).update(close=text.flush, mode="w")
    vars(buffer).update(close=buffer.flush)
    _texts[descriptor] = text
    _buffers[descriptor] = buffer
    setattr(sys, f"__{_NAMES[descriptor]}__", text)
    return text


def enable_c_flushing() -> None:
    """Makes `flush` cover C's stdout too.

    This is called before the first import that may load C code, because importing ctypes at every start is too slow.
    """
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


def write_markers() -> None:
    os.write(_private_descriptors[1], _marker)
    os.write(_private_descriptors[2], _marker)


def begin_cell() -> None:
    global _cell_running
    _cell_running = True
    if _wake_flusher.locked():
        _wake_flusher.release()


def end_cell() -> None:
    """Reopens the streams that the cell closed. Streams that it redirected stay redirected."""
    global _cell_running
    _cell_running = False
    for descriptor, name in _NAMES.items():
        try:
            os.get_inheritable(descriptor)
        except OSError:
            os.dup2(_private_descriptors[descriptor], descriptor)
        if _is_closed(getattr(sys, name, None)):
            setattr(sys, name, _open(descriptor) if _is_closed(_texts[descriptor]) else _texts[descriptor])


def _is_closed(stream: object) -> bool:
    try:
        return stream is None or getattr(stream, "closed", False) is True
    except Exception:  # A detached stream raises.
        return True


def _before_fork() -> None:
    """Makes sure that the child inherits neither pending text nor a locked buffer."""
    flush()
    _flush_lock.acquire()


def _flush_partial_lines() -> None:
    """Runs on its own thread, so that text without a newline shows while a cell is still running."""
    while _wake_flusher.acquire():
        time.sleep(_FLUSH_SECONDS)
        while _cell_running:
            with _flush_lock:
                try:
                    _buffers[1].flush()
                    _buffers[2].flush()
                except (OSError, ValueError):
                    pass
            time.sleep(_FLUSH_SECONDS)
