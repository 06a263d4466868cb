"""Says so when the sandbox is why a file could not be written or found."""

from __future__ import annotations

import errno
import os
import re
from pathlib import Path

_REFUSED = (
    "Assay's sandbox lets cells write only to the workspace and to granted folders. "
    "Save it in the workspace, or grant the folder in Settings and restart the kernel."
)
_PRIVATE = "In Assay's sandbox, /tmp is private. If this file is in the computer's /tmp, add it to the workspace."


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
            return _PRIVATE
        if _is_refused_write(error, sandbox, path):
            return _REFUSED
    return None


def _is_in_private_tmp(path: Path) -> bool:
    """The folders of the real one that cells can see are there."""
    return path.parts[1:2] == ("tmp",) and not os.path.exists(Path(*path.parts[:3]))


def _is_refused_write(error: OSError, sandbox: str, path: Path) -> bool:
    if sandbox != "seatbelt":
        return error.errno == errno.EROFS
    if error.errno != errno.EPERM:
        return False
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
    try:
        os.close(os.open(nearest, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:  # It is hidden, and no grant would help.
        return False
    return True
