"""`%cd`, `%pushd`, `%popd`, `%dirs`, `%pwd`, `%run`, `%pycat` and `%%writefile`."""

from __future__ import annotations

import importlib
import json
import os
import runpy
import sys
import tokenize
from pathlib import Path

from .. import display, evaluate, namespace, startup
from .call import Call, UsageError

_previous: str | None = None
_stack: list[str] = []


def _working_folder() -> str:
    """Returns the working folder, or the workspace if that folder has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return startup.workspace


def cd(call: Call) -> None:
    global _previous
    quiet = call.options("-q")
    path = call.path()
    here = _working_folder()
    os.chdir((_previous or here) if path == "-" else path or os.path.expanduser("~"))
    _previous = here
    if not quiet:
        print(os.getcwd())


def pushd(call: Call) -> list[str]:
    here = _working_folder()
    cd(call)
    _stack.insert(0, here)
    return dirs(call)


def popd(call: Call) -> None:
    if not _stack:
        raise UsageError("There is no folder to go back to. %pushd remembers one.")
    os.chdir(_stack.pop(0))
    print(os.getcwd())


def dirs(call: Call) -> list[str]:
    return _stack[:]


def pwd(call: Call) -> str:
    return os.getcwd()


def pycat(call: Call) -> None:
    with tokenize.open(call.path()) as file:
        print(file.read())


def writefile(call: Call) -> None:
    append = bool(call.options("-a --append"))
    path = call.path()
    if not path:
        raise UsageError("%%writefile needs a file name, as in %%writefile tools.py.")
    verb = "Appending to" if append else "Overwriting" if os.path.exists(path) else "Writing"
    with open(path, "a" if append else "w", encoding="utf-8") as file:
        file.write(call.code().removesuffix("\n") + "\n")
    importlib.invalidate_caches()
    print(verb, path)


def run(call: Call) -> None:
    """Runs a script, module or notebook. The names that it defines become the notebook's variables."""
    options = call.options("-i -m")
    words = call.words()
    if not words:
        raise UsageError("%run needs a file, as in %run analysis.py.")
    path = os.path.expanduser(words[0])
    if "-m" not in options and not os.path.exists(path) and os.path.exists(path + ".py"):
        path += ".py"
    folder = os.path.dirname(os.path.abspath(path))
    arguments = sys.argv
    sys.argv = [path, *words[1:]]
    sys.path.insert(0, folder)
    try:
        if "-m" in options:
            module_globals = runpy.run_module(path, run_name="__main__")
            namespace.variables.update(
                {name: value for name, value in module_globals.items() if not name.startswith("__")}
            )
        elif path.endswith(".ipynb"):
            _run_notebook(path)
        else:
            _run_script(path)
    except SystemExit as end:
        if end.code not in (None, 0):
            raise
    finally:
        sys.argv = arguments
        if folder in sys.path:
            sys.path.remove(folder)


def _run_script(path: str) -> None:
    with tokenize.open(path) as file:
        code = file.read()
    namespace.variables["__file__"] = path
    try:
        evaluate.run(code, path)
    finally:
        namespace.variables.pop("__file__", None)


def _run_notebook(path: str) -> None:
    for cell in json.loads(Path(path).read_bytes())["cells"]:
        if cell["cell_type"] == "code" and (value := evaluate.run_fragment("".join(cell["source"]), path)) is not None:
            display.display(value)
