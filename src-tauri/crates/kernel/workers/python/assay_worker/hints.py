"""Adds a hint to an error when the sandbox is the reason that a file could not be written or found."""

from __future__ import annotations

import errno
import os
import re
from pathlib import Path

_WRITE_REFUSED_HINT = (
    "Assay's sandbox lets cells write only to the workspace and to granted folders. "
    "Save it in the workspace, or grant the folder in Settings and restart the kernel."
)
_PRIVATE_TMP_HINT = (
    "In Assay's sandbox, /tmp is private. If this file is in the computer's /tmp, add it to the workspace."
)


def for_error(error: BaseException, sandbox: str, writable: list[str]) -> str | None:
    if not sandbox or not isinstance(error, OSError):
        return None
    names = [name for name in (error.filename, error.filename2) if isinstance(name, (str, bytes, os.PathLike))]
    # Many libraries name the file only in their message.
    names = names or re.findall(r"""(?<![^\s'"])/[^\s'"]+""", str(error))
    for name in names:
        path = Path(os.path.realpath(os.fsdecode(name)))
        if any(path.is_relative_to(folder) for folder in writable):
            continue
        if sandbox == "bubblewrap" and isinstance(error, FileNotFoundError) and _is_in_private_tmp(path):
            return _PRIVATE_TMP_HINT
        if _is_refused_write(error, sandbox, path):
            return _WRITE_REFUSED_HINT
    return None


def _is_in_private_tmp(path: Path) -> bool:
    """Whether the path is in a part of /tmp that the sandbox hides. The parts that cells may see do exist."""
    return path.parts[1:2] == ("tmp",) and not os.path.exists(Path(*path.parts[:3]))


def _is_refused_write(error: OSError, sandbox: str, path: Path) -> bool:
    if sandbox != "seatbelt":
        return error.errno == errno.EROFS
    if error.errno != errno.EPERM:
        return False
    nearest = next(folder for folder in (path, *path.parents) if os.path.exists(folder))
    try:
        os.close(os.open(nearest, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:  # The path is hidden from cells, so granting its folder would not help.
        return False
    return True
