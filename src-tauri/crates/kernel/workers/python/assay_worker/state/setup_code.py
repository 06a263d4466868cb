"""Adds to the journal the calls that configure a library from inside the user's functions and modules.

Those are not instrumented as cells are. Their arguments are evaluated from the source, so only names and constants are
supported.
"""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .. import evaluate, sources
from . import journal, places, statements

if TYPE_CHECKING:
    from .places import Place

_NOT_SIMPLE = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
# The functions that are being scanned, to stop at one that calls itself.
_being_scanned: list[object] = []


def record_function(origin: journal.Origin, function: Any, arguments: tuple[Any, ...], keywords: Any) -> None:
    """Records the configuring calls in a function that a cell has just called."""
    filename = function.__code__.co_filename
    if filename not in sources.cells and not places.user_module_file(sys.modules.get(function.__module__)):
        return
    with suppress(Exception):
        definition = _definitions(filename, _text(filename))[function.__code__.co_firstlineno]
        given = inspect.signature(function).bind(*arguments, **keywords)
        given.apply_defaults()
        stored = {
            node.id
            for node in ast.walk(definition)
            if isinstance(getattr(node, "ctx", 0), ast.Store) and hasattr(node, "id")
        }
        known = {
            name: value for name, value in {**function.__globals__, **given.arguments}.items() if name not in stored
        }
        aliases = dict(journal.state.aliases) if filename in sources.cells else _module_aliases(filename)
        for local in statements.all_statements(definition):
            if isinstance(local, (ast.Import, ast.ImportFrom)):
                statements.scan(ast.Module([local], []), aliases)
        _record_block(definition.body, known, aliases, origin)


def record_module(name: str, module: Any, filename: str) -> None:
    """Records the configuring calls in one of the user's modules, which loading does not import again.

    They go before the cells' calls in the journal.
    """
    if name in journal.state.scanned_modules:
        return
    journal.state.scanned_modules.add(name)
    later = dict(journal.calls)
    journal.calls.clear()
    with suppress(SyntaxError, ValueError):
        tree = ast.parse(_text(filename))
        _record_block(tree.body, dict(vars(module)), _module_aliases(filename), (f"import {name}", "", 0))
    for key, call in later.items():
        journal.calls.pop(key, None)
        journal.calls[key] = call


def _text(filename: str) -> str:
    return sources.cells.get(filename) or "".join(linecache.getlines(filename))


def _module_aliases(filename: str) -> dict[str, Place]:
    aliases: dict[str, Place] = {}
    statements.scan(ast.parse(_text(filename)), aliases)
    return aliases


@functools.lru_cache(maxsize=32)
def _definitions(filename: str, text: str) -> dict[int, ast.FunctionDef]:
    """Returns the functions by their first line, which is a decorator's line if they have one."""
    found = [node for node in ast.walk(evaluate.parse(text, filename)[0]) if isinstance(node, ast.FunctionDef)]
    return {min([node.lineno, *(part.lineno for part in node.decorator_list)]): node for node in found}


def _record_block(
    body: list[ast.stmt], known: dict[str, Any], aliases: dict[str, Place], origin: journal.Origin
) -> None:
    for statement in _executed_statements(body, known):
        with suppress(Exception):
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
                _record_call(statement.value, known, aliases, origin)
            elif isinstance(statement, (ast.FunctionDef, ast.ClassDef)) and len(statement.decorator_list) == 1:
                decorator = statement.decorator_list[0]
                if place := _setter_place(getattr(decorator, "func", decorator), aliases):
                    given = _arguments(decorator, known) if isinstance(decorator, ast.Call) else None
                    journal.record_decorator(origin, place, known[statement.name], given)


def _record_call(node: ast.Call, known: dict[str, Any], aliases: dict[str, Place], origin: journal.Origin) -> None:
    if place := _setter_place(node.func, aliases):
        callee = places.resolve(place, may_import=False)
        if call := journal.candidate(origin, place, callee, *_arguments(node, known), is_statement=True):
            journal.record(call)
    elif isinstance(node.func, ast.Name) and (inner := known[node.func.id]) not in _being_scanned:
        _being_scanned.append(inner)
        try:
            record_function(origin, inner, *_arguments(node, known))
        finally:
            _being_scanned.pop()


def _setter_place(callee: ast.expr, aliases: dict[str, Place]) -> Place | None:
    place = statements.place_of(callee, aliases) if journal.is_setter(statements.last_name(callee)) else None
    return place if place and not places.is_user_module(place[0]) else None


def _executed_statements(body: list[ast.stmt], known: dict[str, Any]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.Return):
            return
        if isinstance(statement, ast.If):
            with suppress(Exception):
                yield from _executed_statements(
                    statement.body if _value(statement.test, known) else statement.orelse, known
                )
        elif isinstance(statement, (ast.Try, ast.With)):
            yield from _executed_statements(statement.body, known)
        else:
            yield statement


def _arguments(call: ast.Call, known: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    keywords: dict[str, Any] = {}
    for keyword in call.keywords:
        value = _value(keyword.value, known)
        keywords.update({keyword.arg: value} if keyword.arg else value)
    return _value(ast.Tuple(call.args, ast.Load()), known), keywords


def _value(node: ast.expr, known: dict[str, Any]) -> Any:
    if any(isinstance(part, _NOT_SIMPLE) for part in ast.walk(node)):
        raise ValueError("working it out would run code")
    return eval(compile(ast.fix_missing_locations(ast.Expression(node)), "<argument>", "eval"), known)
