"""Saves the files in the sandbox's temporary folder that variables or cells name, as that folder is not kept."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from .. import cell, sources, startup

MAX_BYTES = 256 << 20


def named_paths(values: Iterable[object]) -> list[str]:
    folder = startup.environment.get("TMPDIR") if cell.sandbox else None
    if not folder:
        return []
    texts = {os.fspath(value) for value in values if (type(value) is str and len(value) < 4096) or _is_path(value)}  # type: ignore[call-overload]
    for text in sources.cells.values():
        if folder in text:
            texts.update(re.findall(re.escape(folder) + r"""/[^\s'"]+""", text))
    # The workspace, or a granted folder, may itself lie in the system's temporary folder.
    persistent = [
        path + os.sep for path in (startup.workspace, *cell.writable) if not (folder + os.sep).startswith(path + os.sep)
    ]
    inside = (text for text in texts if text.startswith(folder + os.sep) and len(text) > len(folder) + 1)
    temporary_only = (
        text for text in inside if not any((text + os.sep).startswith(it) or it.startswith(text) for it in persistent)
    )
    return sorted(text for text in temporary_only if os.path.exists(text) and os.access(text, os.W_OK))


def _is_path(value: object) -> bool:
    return type(value).__module__.startswith("pathlib") and isinstance(value, os.PathLike)


def read(path: str) -> list[tuple[str, bytes | None]]:
    """Returns each file with its contents, and each folder with None."""
    entries = list(_entries(path))
    if sum(os.path.getsize(entry) for entry in entries) > MAX_BYTES:
        raise ValueError(f"it is a temporary file of over {MAX_BYTES >> 20} MiB. Move it to the workspace")
    return [(entry, None if os.path.isdir(entry) else _contents(entry)) for entry in entries]


def _entries(path: str) -> Iterator[str]:
    if os.path.isfile(path):
        yield path
    for folder, _, names in os.walk(path):
        yield folder
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in names))


def _contents(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def write(entries: list[tuple[str, bytes | None]]) -> None:
    for path, contents in entries:
        os.makedirs(path if contents is None else os.path.dirname(path), exist_ok=True)
        if contents is not None and not os.path.exists(path):
            with open(path, "xb") as file:
                file.write(contents)
