"""The magics that usually start a notebook: `%matplotlib`, `%config`, `%precision` and `%load_ext`."""

from __future__ import annotations

import importlib
import sys

from .. import display
from ..adapters import figures
from ..shell import shell
from . import registry
from .call import Call, UsageError


def accept(call: Call) -> None:
    """Does nothing, for magics that configure parts of IPython that Assay does not have."""


def matplotlib(call: Call) -> None:
    if call.line not in ("", "inline", "agg"):
        print(f"Assay shows figures as pictures in the cell; {call.line!r} changes nothing.", file=sys.stderr)


def config(call: Call) -> None:
    """Sets the figure format. Other settings are ignored."""
    if "figure_format" in call.line:
        figures.vector = "svg" in call.line


def precision(call: Call) -> None:
    pattern = f"%.{call.line}f" if call.line.isdecimal() else call.line or None
    try:
        (pattern or "%r") % 1.0
    except (TypeError, ValueError):
        raise UsageError("%precision takes a number of digits, or a format such as %.3e.") from None
    display.float_format = pattern
    if "numpy" in sys.modules:
        sys.modules["numpy"].set_printoptions(precision=int(call.line) if call.line.isdecimal() else 8)


def load_ext(call: Call) -> None:
    if not call.line:
        raise UsageError("%load_ext needs a module's name.")
    if call.line != "autoreload":
        load = getattr(importlib.import_module(call.line), "load_ipython_extension", None)
        if not load:
            raise UsageError(f"{call.line} is not an extension. Use `import {call.line}`.")
        load(shell)


def lsmagic(call: Call) -> None:
    print(*(f"%{name}" for name in sorted(registry.LINE) if name != "!"))
    print(*(f"%%{name}" for name in sorted(registry.CELL)))
