"""Saves the user's own modules by value, like the cells' variables, so that loading never runs their code again."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from binascii import crc32
from contextlib import suppress
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from .. import module_watch, startup
from . import places
from .paths import portable

# A package outside the workspace with more modules than this is treated as a library that was put on the path.
_MAX_MODULES_OUTSIDE = 50
_DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_AUTOMATIC = frozenset(
    ["__builtins__", "__cached__", "__file__", "__loader__", "__name__", "__path__", "__spec__", "__warningregistry__"]
)


def find() -> dict[str, ModuleType]:
    """Returns the user's modules sorted by name, so that a package precedes its modules.

    A package with compiled parts is treated as a library.
    """
    packages: dict[str, dict[str, str]] = {}
    for name, module in list(sys.modules.items()):
        if (path := places.user_module_file(module)) and module.__name__ == name != "__main__":
            packages.setdefault(name.partition(".")[0], {})[name] = path
    names: list[str] = []
    for files in packages.values():
        is_inside = all(path.startswith(startup.workspace + os.sep) for path in files.values())
        if all(path.endswith(".py") for path in files.values()) and (is_inside or len(files) <= _MAX_MODULES_OUTSIDE):
            names += [name for name in files if name not in startup.modules]
    return {name: sys.modules[name] for name in sorted(names)}


def describe(modules: dict[str, ModuleType]) -> list[tuple[Any, ...]]:
    described = []
    changed = module_watch.changed()
    for name, module in modules.items():
        path = places.user_module_file(module) or ""
        folders = [portable(folder) for folder in module.__path__] if "__path__" in vars(module) else None
        described.append((name, portable(path), folders, None if name in changed else _fingerprint(path)))
    return described


def source(module: ModuleType) -> str:
    return _read(places.user_module_file(module) or "").decode(errors="replace")


def members(modules: dict[str, ModuleType]) -> dict[str, object]:
    """Returns the modules' members, each named `module.member`."""
    pairs = ((name, key, value) for name, module in modules.items() for key, value in list(vars(module).items()))
    return {f"{name}.{key}": value for name, key, value in pairs if key not in _AUTOMATIC}


def create(described: list[tuple[Any, ...]]) -> list[str]:
    """Creates the modules, still empty, and returns notes. The next cell reloads one whose file has newer code."""
    notes = []
    for name, path, folders, fingerprint in described:
        spec = spec_from_file_location(name, path, submodule_search_locations=folders)
        if spec is None:
            continue
        module = sys.modules[name] = module_from_spec(spec)
        vars(module)["__builtins__"] = vars(builtins)
        parent, _, last = name.rpartition(".")
        if parent:
            try:
                setattr(import_module(parent), last, module)
            except ImportError:
                notes.append(f"The folder of the package {parent} is gone.")
        module_watch.watch(name)
        if _fingerprint(path) != fingerprint:
            module_watch.mark_changed(name)
    return notes


def define_missing(name: str) -> list[str]:
    """Defines again, from its file, each class and function that a restored module lacks. Returns notes.

    One attribute that cannot be saved costs a whole class, and without it the rest of the module would fail.
    """
    module = sys.modules.get(name)
    path = places.user_module_file(module)
    if module is None or path is None or name in module_watch.changed():
        return []
    notes = []
    with suppress(SyntaxError, ValueError):
        tree = ast.parse(_read(path), path)
        future = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
        definitions = {node.name: node for node in tree.body if isinstance(node, _DEFINITIONS)}
        for member, node in definitions.items():
            if member not in vars(module):
                # A definition that needs something else that was lost stays missing, and is named already.
                with suppress(Exception):
                    exec(compile(ast.Module([*future, node], []), path, "exec", dont_inherit=True), vars(module))
                    notes.append(f"{name}.{member} is as its file defines it, without what was assigned to it since.")
    return notes


def _fingerprint(path: str) -> int:
    """Returns a checksum of the file. Its modification time would differ in a forked session's copy."""
    return crc32(_read(path))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
