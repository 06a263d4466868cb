"""`name?`, `name??` and `pattern*?`."""

from __future__ import annotations

import builtins
import fnmatch
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .. import namespace
from ..queries import introspect
from . import registry
from .call import Call, UsageError


def describe(call: Call) -> None:
    if call.line.startswith("%"):
        name = call.line.lstrip("%")
        known = name in registry.LINE or name in registry.CELL
        print(f"{call.line} is {'a' if known else 'not a'} magic of Assay's. %lsmagic lists them all.")
    elif "*" in call.line:
        owner, dot, pattern = call.line.rpartition(".")
        names = dir(_find(call, owner)) if owner else [*namespace.public_names(), *vars(builtins)]
        print("\n".join(owner + dot + name for name in sorted(names) if fnmatch.fnmatchcase(name, pattern)))
    else:
        _print_details(call, _find(call, call.line))


def _find(call: Call, name: str) -> Any:
    try:
        return eval(name, namespace.variables, call.scope)
    except (NameError, AttributeError, SyntaxError):
        raise UsageError(f"There is no {name!r} to describe. Define or import it first.") from None


def _print_details(call: Call, value: Any) -> None:
    def attempt(read: Callable[[Any], object]) -> object:
        with suppress(TypeError, ValueError, OSError):
            return read(value)
        return None

    signature = attempt(inspect.signature)
    source = attempt(inspect.getsource) if call.name in ("pinfo2", "psource") else None
    details = {
        "Signature": signature and f"{call.line}{signature}",
        "Type": introspect.type_name(value),
        "Value": None if callable(value) else introspect.preview(value),
        "File": attempt(inspect.getfile),
        "Docstring": None if source else inspect.getdoc(value),
        "Source": source,
    }
    for label, text in details.items():
        if text:
            print(f"{label}:", text, sep="\n" if "\n" in str(text) else " ")
