"""Stands in for the magics and shell lines of a notebook. Those that only show something do nothing."""

import os as _os
import re as _re
import runpy as _runpy
import shlex as _shlex
import subprocess as _subprocess
import sys as _sys
import typing as _typing

_folders: list[str] = []


def _expand(line: str, scope: dict[str, _typing.Any]) -> str:
    def value(found: _re.Match[str]) -> str:
        try:
            return "$" if found[0] == "$$" else str(eval(found[1] or found[2], globals(), scope))
        except Exception:  # It is the shell's own variable or braces.
            return found[0]

    return _re.sub(r"\$\$|\$(\w+)|(?<!\$)\{([^{}]+)\}", value, line)


def _run_file(arguments: list[str]) -> None:
    shares_variables = arguments[0] == "-i"
    before, _sys.argv = _sys.argv, arguments[shares_variables:]
    try:
        found = _runpy.run_path(_sys.argv[0], globals() if shares_variables else None, "__main__")
    finally:
        _sys.argv = before
    globals().update({name: value for name, value in found.items() if not name.startswith("__")})


def _magic(name: str, line: str) -> _typing.Any:
    line = _expand(line, dict(_sys._getframe(1).f_locals))
    if name in ("!", "cat", "cp", "mv", "rm", "mkdir", "rmdir"):
        _subprocess.run(line if name == "!" else f"{name} {line}", shell=True)
    elif name in ("sx", "system"):
        done = _subprocess.run(line, shell=True, stdout=_subprocess.PIPE, stderr=_subprocess.STDOUT, text=True)
        return done.stdout.splitlines()
    elif name in ("cd", "pushd"):
        _folders.append(_os.getcwd())
        _os.chdir(_os.path.expanduser(line.removeprefix("-q ").strip("\"' ")))
    elif name == "popd":
        _os.chdir(_folders.pop())
    elif name == "pwd":
        return _os.getcwd()
    elif name in ("env", "set_env"):
        variable, *value = _re.split(r"\s*=\s*|\s+", line, maxsplit=1)
        _os.environ.update({variable: value[0]} if value else {})
        return _os.environ.get(variable)
    elif name == "run":
        _run_file(_shlex.split(line))
    return None


def _cell_magic(name: str, line: str, body: str) -> None:
    words = _shlex.split(_expand(line, {}))
    if name in ("writefile", "file"):
        with open(words[-1], "a" if words[:-1] else "w", encoding="utf-8") as file:
            file.write(body if body.endswith("\n") else body + "\n")
    elif name in ("bash", "sh", "script", "python", "python3", "perl", "ruby"):
        program = words.pop(0) if name == "script" else _sys.executable if name.startswith("python") else name
        out = words.pop(words.index("--out") + 1) if "--out" in words else None
        arguments = [word for word in words if word not in ("--out", "--no-raise-error")]
        pipe, check = _subprocess.PIPE if out else None, "--no-raise-error" not in words
        done = _subprocess.run([program, *arguments], input=body, stdout=pipe, text=True, check=check)
        globals().update({out: done.stdout} if out else {})
