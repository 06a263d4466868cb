"""The table of magics. Each one's module is imported when it is first used."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from .. import imports
from .call import Call, UsageError

# Maps a magic's name to the module and function that implement it.
LINE = {
    "!": "commands.system",
    **dict.fromkeys(("sx", "system"), "commands.output"),
    **dict.fromkeys(("ls", "cat", "cp", "mv", "rm", "mkdir", "rmdir"), "commands.alias"),
    **dict.fromkeys(("pip", "pip3", "conda", "mamba", "micromamba", "uv"), "commands.alias"),
    **{name: f"timing.{name}" for name in ("time", "timeit", "prun")},
    **{name: f"files.{name}" for name in ("cd", "pushd", "popd", "dirs", "pwd", "run", "pycat")},
    **{name: f"state.{name}" for name in ("env", "who", "whos", "who_ls", "reset", "xdel", "history", "debug")},
    **{name: f"settings.{name}" for name in ("matplotlib", "config", "precision", "load_ext", "lsmagic")},
    **dict.fromkeys(("pinfo", "pinfo2", "pdoc", "psource"), "help.describe"),
    **dict.fromkeys(("xmode", "colors", "autosave", "automagic", "aimport", "unload_ext"), "settings.accept"),
    "set_env": "state.env",
    "reload_ext": "settings.load_ext",
    "autoreload": "reloading.autoreload",
}
CELL = {
    **{name: f"timing.{name}" for name in ("time", "timeit", "prun")},
    **dict.fromkeys(("bash", "sh", "script", "python", "python3", "perl", "ruby", "cmd"), "commands.script"),
    **dict.fromkeys(("html", "HTML", "markdown", "latex", "svg", "javascript", "js"), "outputs.show"),
    **dict.fromkeys(("writefile", "file"), "files.writefile"),
    "capture": "outputs.capture",
}
_ALTERNATIVES = {"R": "Run this code in an R cell.", "load": "%run runs a file, and %pycat shows it."}
_user_magics: dict[tuple[str, str], Callable[..., object]] = {}


def add_user_magic(name: str, kind: str, function: Callable[..., object]) -> None:
    for each in kind.split("_"):
        _user_magics[each, name] = function


def run_line(name: str, line: str, scope: dict[str, Any]) -> object:
    if name.startswith("%"):
        raise UsageError(f"%{name} must be the first line of its cell.")
    return _run("line", LINE, Call(name, line, None, scope))


def run_cell(name: str, line: str, body: str, scope: dict[str, Any]) -> object:
    return _run("cell", CELL, Call(name, line, body, scope))


def _run(kind: str, table: dict[str, str], call: Call) -> object:
    if function := _user_magics.get((kind, call.name)):
        options = {"local_ns": call.scope} if getattr(function, "needs_local_scope", False) else {}
        return function(call.line, *([] if call.body is None else [call.body]), **options)
    if call.name not in table:
        sign = "%" if kind == "line" else "%%"
        advice = _ALTERNATIVES.get(call.name, "%lsmagic lists those there are.")
        raise UsageError(f"There is no magic {sign}{call.name}. {advice}")
    module, _, name = table[call.name].partition(".")
    with imports.standard:
        magic = getattr(import_module(f"{__package__}.{module}"), name)
    return magic(call)
