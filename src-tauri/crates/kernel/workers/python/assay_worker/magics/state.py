"""Magics for variables, the environment, past cells and the last error."""

from __future__ import annotations

import gc
import os
import re
import sys

from .. import namespace, prompts, sources
from ..queries import introspect
from .call import Call, UsageError

_SECRET = re.compile("key|token|secret|passw|proxy", re.IGNORECASE)


def env(call: Call) -> object:
    line = call.expanded().strip()
    if not line:
        return {name: "<hidden>" if _SECRET.search(name) else value for name, value in os.environ.items()}
    name, *value = re.split(r"\s*=\s*|\s+", line, maxsplit=1)
    if value:
        os.environ[name] = value[0]
        print(f"env: {name}={value[0]}")
        return None
    if name not in os.environ:
        raise UsageError(f"The environment has no {name}. Set it with %env {name}=value.")
    return os.environ[name]


def who_ls(call: Call) -> list[str]:
    kinds = call.line.split()
    return [name for name in namespace.public_names() if not kinds or type(namespace.variables[name]).__name__ in kinds]


def who(call: Call) -> None:
    print("  ".join(who_ls(call)) or "There are no variables.")


def whos(call: Call) -> None:
    values = {name: namespace.variables[name] for name in who_ls(call)}
    rows = [("Variable", "Type", "Data/Info")]
    rows += [(name, introspect.type_name(value), introspect.preview(value)) for name, value in values.items()]
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, kind, preview in rows:
        print(f"{name:{first}}   {kind:{second}}   {preview}")


def reset(call: Call) -> None:
    options = call.options("-f -s -sf -fs --aggressive")
    if call.line:
        if set(call.line.split()) - {"in", "out", "dhist"}:
            raise UsageError(f"%reset cannot delete only {call.line!r}. Use del, or %reset -f for all variables.")
        return  # These name IPython's caches, which hold no variables.
    is_forced = any("f" in option for option in options)
    if is_forced or prompts.read_line("Delete all variables (y/[n])? ").lower().startswith("y"):
        namespace.reset()
        gc.collect()


def xdel(call: Call) -> None:
    if call.line not in namespace.variables:
        raise UsageError(f"There is no variable {call.line!r}. %who lists those there are.")
    del namespace.variables[call.line]


def history(call: Call) -> None:
    print("\n".join(code for name, code in sources.cells.items() if name.startswith("<cell ")))


def debug(call: Call) -> None:
    traceback = getattr(sys, "last_traceback", None)
    if traceback is None:
        raise UsageError("No cell has failed, so there is nothing to debug.")
    while traceback.tb_next and traceback.tb_frame.f_code.co_filename not in sources.cells:
        traceback = traceback.tb_next
    debugger = prompts.debugger()
    debugger.reset()
    debugger.interaction(None, traceback)
