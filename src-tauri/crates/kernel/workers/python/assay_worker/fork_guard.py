"""Stops a forked session from opening its parent session's files, whose paths may remain in variables."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OPENING = frozenset(("open", "os.chdir", "os.remove", "os.rename", "sqlite3.connect"))
_LISTING = frozenset(("os.listdir", "os.scandir"))
# The position of the command among each event's arguments.
_COMMANDS = {"os.system": 0, "subprocess.Popen": 1}


def install(folders: list[str], workspace: str) -> None:
    blocked = tuple(_as_folder_prefix(folder) for folder in folders)
    # The interpreter may be installed in the parent session's workspace.
    allowed = tuple(_as_folder_prefix(folder) for folder in (workspace, sys.prefix, sys.base_prefix))
    allowed = tuple(folder for folder in allowed if not any(root.startswith(folder) for root in blocked))

    def explain(path: str) -> str:
        return f"{path} is in the workspace of the session that this one was forked from. Use the copy in {workspace}."

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _COMMANDS:
            command = arguments[_COMMANDS[event]]
            words = [command] if _is_path(command) else command
            text = os.path.normcase(" ".join(os.fsdecode(word) for word in words if _is_path(word)))
            for folder in allowed:
                text = text.replace(folder, "")
            if named := next((folder for folder in blocked if folder in text), None):
                raise PermissionError(explain(named))
        elif (event in _OPENING or event in _LISTING) and _is_path(arguments[0]):
            path = os.fsdecode(arguments[0])
            if _as_folder_prefix(path).startswith(blocked) and not _as_folder_prefix(path).startswith(allowed):
                # `glob` and `os.walk` treat a PermissionError as an empty folder, which is wanted only for imports.
                raise (RuntimeError if event in _LISTING and path not in sys.path else PermissionError)(explain(path))

    sys.addaudithook(check)


def _is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def _as_folder_prefix(path: str) -> str:
    try:
        path = os.path.abspath(path)
    except OSError:  # The working folder is gone.
        return path
    return os.path.normcase(os.path.join(path, ""))
