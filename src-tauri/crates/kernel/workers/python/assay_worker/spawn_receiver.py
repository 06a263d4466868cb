"""Runs in a process that `multiprocessing` spawned, and puts what `spawn_sender` packed into its `__main__`."""

from __future__ import annotations

import importlib
import io
import marshal
import pickle
import sys

# A global's name, its kind (`module`, `statement` or `value`), and the bytes from which it is rebuilt.
Item = tuple[str, str, bytes]

_received: dict[str, int] = {}


def unpack(items: list[Item], path: str) -> object:
    """Installs the items and returns the object at `path`. Items that refer to each other may need several passes."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.line_buffering:
        # A pool kills its processes when it closes, and any output that they have not flushed is lost.
        sys.stdout.reconfigure(line_buffering=True)
    pending = items
    while pending:
        failed = [(item, error) for item in pending if (error := _install(*item))]
        if len(failed) == len(pending):
            # Raising here would kill a pool's process and hang the pool. A later NameError does get reported.
            for (name, _, _), error in failed:
                print(f"Could not pass {name} to a child process: {error!r}", file=sys.stderr)
            break
        pending = [item for item, _ in failed]
    found: object = sys.modules["__main__"]
    for part in path.split("."):
        found = getattr(found, part, None)
    return found


def _install(name: str, kind: str, content: bytes) -> Exception | None:
    """Sets one global. A value that this process set itself is kept until the notebook's value changes."""
    variables = vars(sys.modules["__main__"])
    if name in variables and _received.get(name, hash(content)) == hash(content):
        return None
    try:
        if kind == "statement":
            exec(marshal.loads(content), variables)
        else:
            value = importlib.import_module(content.decode()) if kind == "module" else pickle.loads(content)
            if name:
                variables[name] = value
    except Exception as error:
        return error
    _received[name] = hash(content)
    return None
