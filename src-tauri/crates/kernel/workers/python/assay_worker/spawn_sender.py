"""Packs a cell's function or class, with the globals that it uses, for a process that was spawned, not forked.

For a script, such a process would import the script again to get its definitions. For cells, it runs only the
statements that made those definitions.
"""

from __future__ import annotations

import ast
import io
import marshal
import multiprocessing.context
import multiprocessing.process
import pickle
import sys
from types import ModuleType
from typing import Any

from . import channel, definitions, evaluate, namespace, spawn_receiver


def reduce(value: Any) -> Any:
    name = _global_name_of(value)
    if name is None or channel.forked or _all_children_forked():
        return NotImplemented
    bundle = _Bundle()
    bundle.add(name)
    return spawn_receiver.unpack, (bundle.items, value.__qualname__)


def _global_name_of(value: Any) -> str | None:
    """Returns the global through which pickle would find the value, if a cell defined it."""
    if not callable(value) or getattr(value, "__module__", None) != "__main__":
        return None
    path = str(getattr(value, "__qualname__", "")).split(".")
    found: object = namespace.module
    for part in path:
        found = getattr(found, part, None)
    return path[0] if found is value else None


def _all_children_forked() -> bool:
    """Whether every child was forked. Those already share the cells' memory, so nothing needs to be sent."""
    if multiprocessing.context.get_spawning_popen() is not None:
        return False
    children = list(vars(multiprocessing.process)["_children"])
    return {getattr(child._popen, "method", None) for child in children} == {"fork"}


class _Bundle:
    def __init__(self) -> None:
        self.items: list[spawn_receiver.Item] = []
        self._seen: set[str] = set()

    def add(self, name: str) -> None:
        if name in self._seen or name not in namespace.variables or name.startswith("__"):
            return
        self._seen.add(name)
        value = namespace.variables[name]
        if isinstance(value, ModuleType):
            self.items.append((name, "module", value.__name__.encode()))
            return
        # A definition's name may differ from its variable's, as with a lambda or what a decorator returned.
        defined = callable(value) and getattr(value, "__module__", None) == "__main__"
        found = definitions.locate(name, value) if defined and hasattr(value, "__qualname__") else None
        if found:
            self._add_statement(name, *found)
        else:
            self._add_value(name, value)

    def _add_statement(self, name: str, filename: str, statement: ast.stmt) -> None:
        code = evaluate.compile_tree(ast.Module([statement], []), filename, "exec")
        for used in _global_names(code):
            self.add(used)
        for node in ast.walk(statement):
            # `import scipy.stats` binds only `scipy`.
            if isinstance(node, ast.Attribute) and (module := _module_at(node)):
                self.items.append(("", "module", module.encode()))
        self.items.append((name, "statement", marshal.dumps(code, 2)))

    def _add_value(self, name: str, value: object) -> None:
        file = io.BytesIO()
        try:
            _Pickler(file, self).dump(value)
        except Exception:  # Skip it: a pool's initializer often creates its own connection or lock under this name.
            return
        self.items.append((name, "value", file.getvalue()))


def _global_names(code: Any) -> list[str]:
    import dis

    names = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return names + [name for inner in code.co_consts if hasattr(inner, "co_code") for name in _global_names(inner)]


def _module_at(node: ast.expr) -> str | None:
    if isinstance(node, ast.Name):
        value = namespace.variables.get(node.id)
        return value.__name__ if isinstance(value, ModuleType) else None
    if isinstance(node, ast.Attribute) and (parent := _module_at(node.value)):
        return f"{parent}.{node.attr}" if f"{parent}.{node.attr}" in sys.modules else None
    return None


class _Pickler(pickle.Pickler):
    """Adds to the bundle any class or function of the cells that the pickled value refers to."""

    def __init__(self, file: io.BytesIO, bundle: _Bundle) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._bundle = bundle

    def reducer_override(self, value: Any) -> Any:
        if name := _global_name_of(value):
            self._bundle.add(name)
        return NotImplemented
