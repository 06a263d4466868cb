"""Pipes, interrupts and memory figures on Windows."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

assert sys.platform == "win32"

LIST_FOLDER = "dir /on"
_SYNCHRONIZE_AND_MODIFY = 0x00100002
_FOREVER = 0xFFFFFFFF
_CTRL_C = 0
_UTF_8 = 65001
# Cells quicker than this are not worth the import of ctypes.
_MEASURED_SECONDS = 0.1
_reset_event: Callable[[], object] | None = None


def private_copy(descriptor: int) -> int:
    """A duplicate that no child inherits."""
    import msvcrt

    private = os.dup(descriptor)
    msvcrt.setmode(private, os.O_BINARY)
    return private


def open_channel(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_BINARY | os.O_NOINHERIT)


def watch_interrupts(event_name: str | None) -> None:
    if event_name:
        _thread.start_new_thread(_relay, (event_name,))


def _relay(event_name: str) -> None:
    """Raises a real SIGINT, which also ends `time.sleep`, as `interrupt_main` does not, and sends children Ctrl+C."""
    global _reset_event
    import ctypes

    kernel = ctypes.WinDLL("kernel32")
    # The hidden console is this kernel's own. `cmd` and its like write to a pipe in the console's code page.
    kernel.SetConsoleCP(_UTF_8)
    kernel.SetConsoleOutputCP(_UTF_8)
    kernel.SetConsoleCtrlHandler(None, False)  # Children would inherit an order to ignore Ctrl+C.
    swallow = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint32)(lambda kind: kind == _CTRL_C)
    kernel.OpenEventW.restype = ctypes.c_void_p
    event = ctypes.c_void_p(kernel.OpenEventW(_SYNCHRONIZE_AND_MODIFY, False, event_name))
    _reset_event = lambda: kernel.ResetEvent(event)  # noqa: E731
    while kernel.WaitForSingleObject(event, ctypes.c_uint32(_FOREVER)) == 0:
        kernel.ResetEvent(event)
        _signal.raise_signal(_signal.SIGINT)
        # Only its end frees a cell that waits for a child. Here Ctrl+C could come a cell late, so it is swallowed,
        # by the newest handler: Intel's Fortran library adds one that ends the process.
        kernel.SetConsoleCtrlHandler(swallow, False)
        if kernel.SetConsoleCtrlHandler(swallow, True):
            kernel.GenerateConsoleCtrlEvent(_CTRL_C, 0)


def forget_interrupts() -> None:
    if _reset_event:
        _reset_event()


def on_fork(before: Callable[[], object], parent: Callable[[], object], child: Callable[[], object]) -> None:
    """Windows does not fork."""


def prepare_c_streams() -> Callable[[], object]:
    """Returns what flushes C's streams. This C runtime has no line buffering."""
    import ctypes

    runtime = ctypes.CDLL("ucrtbase")
    return lambda: runtime.fflush(None)


def shell_command(command: str) -> str:
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{command}"'


class PeakMemory:
    """The process's peak if it rose during the cell, else what it holds at the cell's end."""

    def __init__(self) -> None:
        self._lifetime = 0

    def read(self, seconds: float) -> int | None:
        if seconds < _MEASURED_SECONDS:
            return None
        import ctypes

        # PROCESS_MEMORY_COUNTERS: two 32-bit fields, then the peak and the present working set.
        counters = (ctypes.c_size_t * 10)()
        this_process = ctypes.c_void_p(-1)
        if not ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, ctypes.sizeof(counters)):
            return None
        first = 8 // ctypes.sizeof(ctypes.c_size_t)
        before, self._lifetime = self._lifetime, counters[first]
        return int(counters[first] if self._lifetime > before else counters[first + 1])

    def reset(self) -> None:
        """Windows cannot reset the peak."""


def widen_pipe(descriptor: int) -> None:
    """A pipe's size is set by the app, which makes it."""


def children() -> set[int]:
    """Only the processes that `subprocess` and `multiprocessing` know of are found here."""
    return set()
