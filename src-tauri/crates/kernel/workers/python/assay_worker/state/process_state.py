"""Saves what must be in place before values load: the folder, `sys.path`, the environment, cells' text and imports."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

from .. import cell, evaluate, sources, startup
from . import effects, own_modules
from .paths import portable

_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) != "_"}


def capture(modules: dict[str, ModuleType]) -> dict[str, Any]:
    try:
        folder = os.getcwd()
    except OSError:
        folder = startup.folder
    return {
        "folder": portable(folder),
        "path": [portable(os.fspath(entry)) for entry in sys.path if isinstance(entry, (str, os.PathLike))],
        "first_path": [portable(entry) for entry in startup.path],
        "environment": {
            name: None if value is None else [portable(part) for part in value.split(os.pathsep)]
            for name, value in changed_environment().items()
        },
        "cells": sources.cells,
        "compiler": evaluate.compiler_state(),
        "own_modules": own_modules.describe(modules),
        "imports": _named_modules(modules),
    }


def restore(saved: dict[str, Any]) -> list[str]:
    notes = []
    try:
        os.chdir(saved["folder"])
    except OSError as error:
        notes.append(f"Cells run in their first folder again: {saved['folder']}: {error.strerror}.")
    # The entries that the old interpreter put on the path itself are replaced by this interpreter's.
    kept = [entry for entry in saved["path"] if entry in startup.path or entry not in saved["first_path"]]
    sys.path[:] = kept + [entry for entry in startup.path if entry not in saved["first_path"]]
    for name, parts in saved["environment"].items():
        if parts is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = os.pathsep.join(parts)
    for filename, text in saved["cells"].items():
        sources.register(filename, text)
    evaluate.restore_compiler_state(*saved["compiler"])
    notes += own_modules.create(saved.get("own_modules", []))
    for name in saved["imports"]:
        # A failure is ignored here. If a variable needs the module, that variable is reported as lost.
        with suppress(Exception, SystemExit):
            effects.import_safely(name)
    return notes


def changed_environment() -> dict[str, str | None]:
    """Returns the changed variables, except the proxy's address and the sandbox's temporary folder.

    Those differ in each process.
    """
    private = startup.environment.get("TMPDIR") if cell.sandbox else None
    return {
        name: value
        for name in sorted({*os.environ, *startup.environment})
        if (value := os.environ.get(name)) != startup.environment.get(name)
        and not name.upper().endswith("_PROXY")
        and not name.startswith("ASSAY_")
        and not (private and private in (value or ""))
    }


def _named_modules(modules: dict[str, ModuleType]) -> list[str]:
    """Returns the modules named in import statements.

    Variables do not reveal them all: `import a.b` binds only `a`, and some imports are made only for their effect.
    """
    texts = [*sources.cells.values(), *map(own_modules.source, modules.values())]
    lines = [line for text in texts if "import" in text for line in text.splitlines()]
    words = set(" ".join(line for line in lines if "import" in line).translate(_PUNCTUATION).split())
    return sorted(name for name in list(sys.modules) if words.issuperset(name.split(".")))


def versions() -> dict[str, str]:
    packages = {name: module for name, module in list(sys.modules.items()) if "." not in name and name[:1] != "_"}
    found = {name: getattr(module, "__dict__", {}).get("__version__") for name, module in sorted(packages.items())}
    return {name: str(version) for name, version in found.items() if isinstance(version, str)}


def changed_versions(saved: dict[str, str]) -> list[str]:
    changed = [(name, saved[name], now) for name, now in versions().items() if saved.get(name, now) != now]
    return [f"{name} was {then} when the variables were saved, and is {now} now." for name, then, now in changed]
