"""`!cmd`, `x = !cmd` and `%%bash`."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .. import namespace, streams
from ..system import native
from . import installing
from .call import Call, UsageError


class Lines(list[str]):
    """A command's output. `n` joins the lines with newlines, and `s` with spaces."""

    @property
    def n(self) -> str:
        return "\n".join(self)

    @property
    def s(self) -> str:
        return " ".join(self)

    def grep(self, pattern: str, prune: bool = False) -> Lines:
        return Lines(line for line in self if bool(re.search(pattern, line, re.IGNORECASE)) != prune)

    def fields(self, *numbers: int) -> list[list[str]] | Lines:
        rows = [line.split() for line in self]
        picked = ([row[n] for n in numbers if -len(row) <= n < len(row)] for row in rows)
        return Lines(" ".join(row) for row in picked if row) if numbers else rows


def system(call: Call) -> None:
    _system(call.expanded())


def alias(call: Call) -> None:
    _system(f"{native.LIST_FOLDER if call.name == 'ls' else call.name} {call.expanded()}")


def _system(command: str) -> None:
    """Runs a shell command. As in IPython, a command that fails does not fail the cell."""
    if rest := installing.run_leading_installs(command):
        streams.flush()
        namespace.variables["_exit_code"] = subprocess.call(native.shell_command(rest), env=_environment())


def _environment() -> dict[str, str]:
    """Returns the environment for a command. Python scripts are unbuffered, so that progress shows through the pipe."""
    return {"PYTHONUNBUFFERED": "1", **os.environ}


def output(call: Call) -> Lines:
    command = native.shell_command(installing.run_leading_installs(call.expanded()))
    completed = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    namespace.variables["_exit_code"] = completed.returncode
    return Lines(completed.stdout.decode(errors="replace").splitlines())


def script(call: Call) -> None:
    """Runs the cell's body from a file. If it were piped in, a command that reads stdin could consume the rest."""
    program = call.name
    if program == "script":
        program, _, call.line = call.line.partition(" ")
    options = call.options("--no-raise-error -s", "--out --err")
    words = call.words()
    if not program:
        raise UsageError("%%script needs a program, as in %%script perl.")
    start = {"python": [sys.executable], "python3": [sys.executable], "cmd": ["cmd", "/d", "/c"]}.get(program)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cell.cmd" if program == "cmd" else "cell")
        file.write_bytes(call.code().encode() + b"\n")
        arguments = [os.fspath(file), *words] if "-s" in options else [*words, os.fspath(file)]
        out, err = (subprocess.PIPE if name in options else None for name in ("--out", "--err"))
        streams.flush()
        try:
            completed = subprocess.run([*(start or [program]), *arguments], stdout=out, stderr=err, env=_environment())
        except FileNotFoundError:
            raise UsageError(f"Could not run the cell: there is no program {program!r} on PATH.") from None
    for name, text in (("--out", completed.stdout), ("--err", completed.stderr)):
        if name in options:
            namespace.variables[options[name]] = text.decode(errors="replace")
    if completed.returncode and "--no-raise-error" not in options:
        raise subprocess.CalledProcessError(completed.returncode, program)
