"""Saves a few more types with cloudpickle, if it is installed. A file of that name in the workspace is not it.

Functions, classes and files are not left to it: it copies a function's globals, runs a class's hooks again, and turns
an open file into a string.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .. import imports, origin

_TYPES = ("dict_keys", "dict_values", "dict_items", "odict_keys", "odict_values", "odict_items", "WeakSet")


def for_type(kind: type) -> Callable[[Any], Any] | None:
    if kind.__name__ not in _TYPES:
        return None
    try:
        reducer = _cloudpickle().CloudPickler.dispatch_table[kind]
    except (ImportError, KeyError):
        return None

    def reduce(value: object) -> object:
        make, arguments = reducer(value)
        is_its_own = make.__module__.startswith("cloudpickle")
        return (call, (make.__module__, make.__name__, arguments)) if is_its_own else (make, arguments)

    return reduce


def call(module: str, name: str, arguments: tuple[object, ...]) -> object:
    _cloudpickle()
    return getattr(import_module(module), name)(*arguments)


def _cloudpickle() -> Any:
    installed = [folder for folder in origin.path if folder not in ("", origin.workspace)]
    search, sys.path[:] = sys.path[:], installed
    try:
        with imports.standard:
            module = import_module("cloudpickle")
    finally:
        sys.path[:] = search
    if os.path.dirname(os.path.dirname(module.__file__ or "")) not in installed:
        raise ImportError("cloudpickle is hidden by another module of that name")
    return module
