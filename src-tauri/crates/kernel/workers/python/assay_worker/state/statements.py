"""Finds the statements that may change a library, and instruments such calls so that they report to the journal.

Only a cell's top level is rewritten. A function's code stays as it was written, since a library may compile it or send
it to another process.
"""

from __future__ import annotations

import _ast

from . import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .places import Place

_untyped_ast: Any = _ast
_DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
_LOOPS = (_ast.For, _ast.AsyncFor, _ast.While)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_CONTAINER_METHODS = ("add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "setdefault", "update")


def watch(tree: Any, code: str, filename: str) -> None:
    """Notes what the cell imports and assigns in libraries, and rewrites its calls."""
    scan(tree, journal.state.aliases)
    lines = code.split("\n")
    for statement, is_in_loop in _top_level_statements(tree, False):
        if isinstance(statement, (_ast.Import, _ast.ImportFrom)):
            for alias in statement.names:
                journal.before_import(getattr(statement, "module", None) or alias.name)
        for at, decorator in enumerate(getattr(statement, "decorator_list", ())):
            if is_registration(decorator):
                statement.decorator_list[at] = _watched_decorator(decorator, _origin(decorator, lines, filename))
        if is_watched(statement, is_in_loop):
            statement.value = _watched_call(statement, _origin(statement.value, lines, filename))


def scan(tree: Any, aliases: dict[str, Place]) -> None:
    """Records imports and assignments to libraries, including those inside functions.

    Recording a statement that never runs is harmless, because only current values are saved.
    """
    for statement in all_statements(tree):
        if isinstance(statement, (_ast.Import, _ast.ImportFrom)):
            _record_import(statement, aliases)
        elif isinstance(statement, (_ast.Assign, _ast.AugAssign, _ast.AnnAssign, _ast.Delete)):
            for target in getattr(statement, "targets", None) or [getattr(statement, "target", None)]:
                _record_target(target, getattr(statement, "value", None), aliases)
        elif isinstance(statement, _ast.Expr) and isinstance(statement.value, _ast.Call):
            _record_call(statement.value, aliases)
    for definition in (statement for statement in all_statements(tree) if isinstance(statement, _ast.FunctionDef)):
        calls = (inner.value for inner in all_statements(definition) if isinstance(inner, _ast.Expr))
        if any(isinstance(call, _ast.Call) and _configures(call.func, aliases) for call in calls):
            journal.state.setup_functions.add(definition.name)


def _configures(callee: Any, aliases: dict[str, Place]) -> bool:
    if isinstance(callee, _ast.Name) and callee.id in journal.state.setup_functions:
        return True
    place = place_of(callee, aliases) if journal.is_setter(last_name(callee)) else None
    return place is not None and not journal.is_saved_elsewhere(place)


def all_statements(parent: Any) -> Iterator[Any]:
    for block in _BLOCKS:
        for statement in getattr(parent, block, ()):
            yield statement
            yield from all_statements(statement)


def place_of(node: Any, aliases: dict[str, Place]) -> Place | None:
    """Returns the place of a chain that starts at an imported name, and None for any other expression.

    The chain may have attributes, constant keys and getter calls such as `get_config()`.
    """
    if isinstance(node, _ast.Name):
        return aliases.get(node.id) or journal.starred_place(node.id)
    if isinstance(node, _ast.Attribute) and (owner := place_of(node.value, aliases)):
        return (*owner, node.attr)
    is_getter = isinstance(node, _ast.Call) and last_name(node.func).startswith(("get", "cur"))
    if is_getter and not node.args and not node.keywords and (owner := place_of(node.func, aliases)):
        return (*owner, ())
    is_item = isinstance(node, _ast.Subscript) and isinstance(node.slice, _ast.Constant)
    if is_item and (owner := place_of(node.value, aliases)):
        return (*owner, (node.slice.value,))
    return None


def last_name(node: Any) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def is_registration(decorator: Any) -> bool:
    callee = decorator.func if isinstance(decorator, _ast.Call) else decorator
    return journal.is_setter(last_name(callee)) and _may_be_imported(callee)


def is_watched(statement: Any, is_in_loop: bool) -> bool:
    call = getattr(statement, "value", None)
    if not isinstance(call, _ast.Call) or not isinstance(statement, (_ast.Expr, _ast.Assign)):
        return False
    name = last_name(call.func)
    if isinstance(call.func, _ast.Name) and name in journal.state.setup_functions:
        return True
    if not _may_be_imported(call.func):
        return False
    if (place := place_of(call.func, journal.state.aliases)) and journal.is_saved_elsewhere(place):
        return False
    if isinstance(statement, _ast.Expr) and not is_in_loop:
        return True
    return journal.is_setter(name) and not (is_in_loop and name in _CONTAINER_METHODS)


def _may_be_imported(node: Any) -> bool:
    while isinstance(node, _ast.Attribute):
        node = node.value
    if not isinstance(node, _ast.Name):
        return False
    return node.id in journal.state.aliases or (bool(journal.state.starred) and not journal.is_builtin(node.id))


def _top_level_statements(parent: Any, is_in_loop: bool) -> Iterator[tuple[Any, bool]]:
    for block in _BLOCKS:
        for statement in getattr(parent, block, ()):
            yield statement, is_in_loop
            if not isinstance(statement, _DEFINITIONS):
                yield from _top_level_statements(statement, is_in_loop or isinstance(statement, _LOOPS))


def _record_import(statement: Any, aliases: dict[str, Place]) -> None:
    if getattr(statement, "level", 0):
        return
    parent = tuple(str(statement.module).split(".")) if isinstance(statement, _ast.ImportFrom) else ()
    for alias in statement.names:
        parts = tuple(alias.name.split("."))
        if alias.name == "*":
            if aliases is journal.state.aliases:
                journal.state.starred[".".join(parent)] = None
        elif parent or alias.asname:
            aliases[alias.asname or alias.name] = parent + parts
        else:
            aliases[parts[0]] = parts[:1]


def _record_target(target: Any, value: Any, aliases: dict[str, Place]) -> None:
    if isinstance(target, (_ast.Tuple, _ast.List)):
        for part in target.elts:
            _record_target(part, None, aliases)
    elif isinstance(target, _ast.Name):
        # Skip getter calls: checking the alias would call the getter again, and `get_dataset()` may be slow.
        if (place := place_of(value, aliases)) and () not in place:
            aliases[target.id] = place
    elif place := place_of(target, aliases):
        journal.record_assignment(place, journal.VALUE)
    elif isinstance(target, (_ast.Attribute, _ast.Subscript)):
        if isinstance(target, _ast.Attribute):
            journal.state.assigned_attributes.add(target.attr)
        _record_container(target, aliases)


def _record_container(node: Any, aliases: dict[str, Place]) -> None:
    """Records the whole container when an assignment goes through a computed key."""
    while isinstance(node, (_ast.Attribute, _ast.Subscript)):
        if isinstance(node, _ast.Subscript) and (place := place_of(node.value, aliases)):
            journal.record_assignment(place, journal.ITEMS)
            return
        node = node.value


def _record_call(call: Any, aliases: dict[str, Place]) -> None:
    name = last_name(call.func)
    if isinstance(call.func, _ast.Attribute) and name in _CONTAINER_METHODS:
        if place := place_of(call.func.value, aliases):
            journal.record_assignment(place, journal.CONTENTS)
    elif name == "setattr" and len(call.args) == 3 and isinstance(call.args[1], _ast.Constant):
        if place := place_of(call.args[0], aliases):
            journal.record_assignment((*place, str(call.args[1].value)), journal.VALUE)
        else:
            journal.state.assigned_attributes.add(str(call.args[1].value))


def _origin(node: Any, lines: list[str], filename: str) -> tuple[str, str, int]:
    """Returns the call's first line, which identifies it to the user, its cell, and its last line's number."""
    line = lines[node.lineno - 1].encode(errors="replace") if node.lineno <= len(lines) else b""
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    return line[node.col_offset : end].decode(errors="ignore").strip()[:80], filename, node.end_lineno


def _dotted(node: Any) -> tuple[str, ...]:
    return (*_dotted(node.value), node.attr) if isinstance(node, _ast.Attribute) else (node.id,)


def _node_at(node: Any, kind: str, *fields: object) -> Any:
    names = ("lineno", "col_offset", "end_lineno", "end_col_offset")
    return getattr(_untyped_ast, kind)(*fields, **{name: getattr(node, name) for name in names})


def _journal_call(node: Any, function: str, arguments: list[Any], keywords: list[Any]) -> Any:
    callee = _node_at(
        node, "Attribute", _node_at(node, "Name", journal.BUILTIN_NAME, _ast.Load()), function, _ast.Load()
    )
    return _node_at(node, "Call", callee, arguments, keywords)


def _watched_call(statement: Any, origin: tuple[str, str, int]) -> Any:
    """`f(x)` becomes `end(begin(site, f, x)())`, so that `f` is still called from the cell's own frame."""
    call = statement.value
    site = _node_at(call, "Constant", (origin, _dotted(call.func), isinstance(statement, _ast.Expr)))
    begun = _journal_call(call, "begin", [site, call.func, *call.args], call.keywords)
    return _journal_call(call, "end", [_node_at(call, "Call", begun, [], [])], [])


def _watched_decorator(node: Any, origin: tuple[str, str, int]) -> Any:
    is_call = isinstance(node, _ast.Call)
    callee = node.func if is_call else node
    site = _node_at(node, "Constant", (origin, _dotted(callee), is_call))
    return _journal_call(node, "decorator", [site, callee, *getattr(node, "args", [])], getattr(node, "keywords", []))
