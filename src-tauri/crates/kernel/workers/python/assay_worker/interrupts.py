"""Turns SIGINT into KeyboardInterrupt, only inside a cell and never inside a frame."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os

armed = False
_main_thread = _thread.get_ident()
_depth = 0
_held = False


def _handle(number: int, frame: object) -> None:
    global _held
    if not armed:
        return
    if _depth:
        _held = True
    else:
        raise KeyboardInterrupt


def install() -> None:
    """Also run after each cell, which may have set a handler of its own."""
    global _held, _depth
    _held, _depth = False, 0
    _signal.signal(_signal.SIGINT, _handle)


def release() -> None:
    """Gives a forked child the usual behaviour."""
    global armed, _depth, _main_thread
    armed, _depth, _main_thread = True, 0, _thread.get_ident()


def reach_commands() -> None:
    """C's `system` ignores SIGINT while it waits, so the command would end and the cell go on."""

    def system(command: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> int:
        """Runs the command in a shell, and returns its wait status."""
        from . import imports

        with imports.standard:
            import subprocess
        code = subprocess.call(os.fspath(command), shell=True, close_fds=False)
        return code << 8 if code >= 0 else -code

    if os.name == "posix":
        # Pickle finds a function by its name.
        system.__module__, system.__qualname__ = "os", "system"
        os.system = system


class _Shield:
    """Holds an interrupt back until the block ends."""

    def __enter__(self) -> None:
        global _depth
        if _thread.get_ident() == _main_thread:
            _depth += 1

    def __exit__(self, *error: object) -> None:
        global _depth, _held
        if _thread.get_ident() == _main_thread:
            _depth -= 1
            if _held and not _depth:
                _held = False
                raise KeyboardInterrupt


shield = _Shield()
