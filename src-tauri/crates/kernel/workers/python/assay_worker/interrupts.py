"""Turns SIGINT into KeyboardInterrupt, but only while a cell runs, and never while a frame is being written."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os

# Whether a cell is running, so that SIGINT should raise.
armed = False
_main_thread = _thread.get_ident()
_shield_depth = 0
_is_deferred = False


def _handle(number: int, frame: object) -> None:
    global _is_deferred
    if not armed:
        return
    if _shield_depth:
        _is_deferred = True
    else:
        raise KeyboardInterrupt


def install() -> None:
    """Installs the SIGINT handler. This is repeated after each cell, which may have installed its own."""
    global _is_deferred, _shield_depth
    _is_deferred = False
    _shield_depth = 0
    _signal.signal(_signal.SIGINT, _handle)


def reset_in_child() -> None:
    """Lets SIGINT always raise in a forked child, as in ordinary Python."""
    global armed, _shield_depth, _main_thread
    armed = True
    _shield_depth = 0
    _main_thread = _thread.get_ident()


def make_system_interruptible() -> None:
    """Replaces `os.system`. C's `system` ignores SIGINT, so the command would end but the cell would continue."""

    def system(command: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> int:
        """Runs the command in a shell, and returns its wait status."""
        from . import imports

        with imports.standard:
            import subprocess
        code = subprocess.call(os.fspath(command), shell=True, close_fds=False)
        return code << 8 if code >= 0 else -code

    if os.name == "posix":
        # Pickle finds a function by its name.
        system.__module__ = "os"
        system.__qualname__ = "system"
        os.system = system


class _Shield:
    """Defers an interrupt until the block ends."""

    def __enter__(self) -> None:
        global _shield_depth
        if _thread.get_ident() == _main_thread:
            _shield_depth += 1

    def __exit__(self, *error: object) -> None:
        global _shield_depth, _is_deferred
        if _thread.get_ident() == _main_thread:
            _shield_depth -= 1
            if _is_deferred and not _shield_depth:
                _is_deferred = False
                raise KeyboardInterrupt


shield = _Shield()
