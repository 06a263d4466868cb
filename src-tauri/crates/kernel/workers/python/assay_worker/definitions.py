"""Finds the statement in the cells that defined a function or a class."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from types import FunctionType

from . import evaluate, sources


def locate(name: str, value: object) -> tuple[str, ast.stmt] | None:
    """Returns the cell's file name and the defining statement.

    It looks in the cell that the value's code comes from, and then in the last cell that binds the name.
    """
    members = vars(value).values() if isinstance(value, type) else [getattr(value, "__wrapped__", None), value]
    codes = [member.__code__ for member in members if isinstance(member, FunctionType)]
    for code in codes:
        for statement in _bindings(code.co_filename).get(name, []) if code.co_filename in sources.cells else []:
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            if first <= code.co_firstlineno <= (statement.end_lineno or first):
                return code.co_filename, statement
    for filename, text in reversed(list(sources.cells.items())):
        if name in text and (statements := _bindings(filename).get(name)):
            return filename, statements[-1]
    return None


def _bindings(filename: str) -> dict[str, list[ast.stmt]]:
    return _parse(filename, sources.cells[filename])


@functools.lru_cache(maxsize=64)
def _parse(filename: str, code: str) -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    try:
        tree = evaluate.parse(code, filename)[0]
    except (SyntaxError, ValueError):
        return found
    for name, statement in _walk(tree):
        found.setdefault(name, []).append(statement)
    return found


def _walk(parent: ast.AST) -> Iterator[tuple[str, ast.stmt]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name, node
        elif isinstance(node, ast.Assign):
            yield from ((target.id, node) for target in node.targets if isinstance(target, ast.Name))
        elif not isinstance(node, ast.expr):
            yield from _walk(node)
