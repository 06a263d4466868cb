"""Loads the values that older snapshots saved with cloudpickle.

It uses only the installed package, and never a file named `cloudpickle` in the workspace.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import Any

from .. import imports, startup


def call(module: str, name: str, arguments: tuple[object, ...]) -> object:
    _cloudpickle()
    return getattr(import_module(module), name)(*arguments)


def _cloudpickle() -> Any:
    installed = [folder for folder in startup.path if folder not in ("", startup.workspace, startup.folder)]
    search = sys.path[:]
    sys.path[:] = installed
    try:
        with imports.standard:
            module = import_module("cloudpickle")
    finally:
        sys.path[:] = search
    if os.path.dirname(os.path.dirname(module.__file__ or "")) not in installed:
        raise ImportError("cloudpickle is hidden by another module of that name")
    return module
