"""Compiles and runs a cell's text, and returns the value of its last expression."""

from __future__ import annotations
import __future__

import _ast
import _warnings
import sys

from . import imports, namespace, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType
    from typing import Any

_COROUTINE = 0x80
_FUTURES = __future__.annotations.compiler_flag | __future__.barry_as_FLUFL.compiler_flag
_LOOP_STARTERS = ("run", "run_until_complete", "run_forever", "new_event_loop", "Runner")
_STATEMENTS_MODULE = f"{__package__}.state.statements"
_untyped_ast: Any = _ast
_flags: int = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_fragment_count = 0
_prepared: dict[tuple[str, str], list[CodeType]] = {}


def run(code: str, filename: str, scope: dict[str, Any] | None = None) -> object:
    """Runs the code and returns the value of its last expression. Nothing runs unless all of it compiles."""
    sources.register(filename, code)
    steps = _prepared.get((code, filename))
    _prepared.clear()
    value = None
    may_start_tasks = "create_task" in code
    for step in steps or _compile_steps(*parse(code, filename), filename):
        if may_start_tasks or step.co_flags & _COROUTINE:
            value = _execute(step, scope)
        else:
            value = eval(step, namespace.variables, scope)
    return value


def prepare(code: str, filename: str) -> None:
    """Compiles the code that the next `run` is expected to get.

    It has no visible effect: code with errors, warnings or `__future__` imports is left for `run` to compile.
    """
    _prepared.clear()
    if "__future__" in code:
        return
    filters: Any = getattr(sys.modules.get("warnings", _warnings), "filters", None)
    # The compiler uses the file name as a warning's module, so this filter does not affect other threads' warnings.
    warnings_as_errors = "error", None, Warning, filename, 0
    try:
        filters.insert(0, warnings_as_errors)
        try:
            _prepared[code, filename] = _compile_steps(_parse(code, filename), code, filename)
        finally:
            filters.remove(warnings_as_errors)
    except Exception:
        pass


def _compile_steps(tree: ast.Module, python: str, filename: str) -> list[CodeType]:
    """Compiles the statements, and separately the last expression if its value is to be shown."""
    if "import" in python or _STATEMENTS_MODULE in sys.modules:
        _instrument(tree, python, filename)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, _ast.Expr) or _is_silenced(last, python):
        return [compile_tree(tree, filename, "exec")]
    tree.body.pop()
    statements = [compile_tree(tree, filename, "exec")] if tree.body else []
    return [*statements, compile_tree(_untyped_ast.Expression(last.value), filename, "eval")]


def _instrument(tree: ast.Module, python: str, filename: str) -> None:
    """Rewrites the cell's tree, so that a snapshot can keep what the cell changes inside libraries."""
    if _STATEMENTS_MODULE not in sys.modules:
        with imports.standard:
            __import__(_STATEMENTS_MODULE)
    sys.modules[_STATEMENTS_MODULE].watch(tree, python, filename)


def run_fragment(code: str, label: str, scope: dict[str, Any] | None = None) -> object:
    """Runs code that is part of a cell, such as the body of a magic."""
    global _fragment_count
    _fragment_count += 1
    return run(code, f"<{label} {_fragment_count}>", scope)


def parse(code: str, filename: str) -> tuple[ast.Module, str]:
    """Returns the tree and the Python source that it came from. Magics are translated only after a syntax error."""
    try:
        return _parse(code, filename), code
    except SyntaxError:
        with imports.standard:
            from .magics.syntax import translate
        python = translate(code)
        if python == code:
            raise
    return _parse(python, filename), python


def _parse(code: str, filename: str) -> ast.Module:
    tree: ast.Module = compile(code, filename, "exec", _flags | _ast.PyCF_ONLY_AST, True)
    return tree


def compile_tree(tree: Any, filename: str, mode: str) -> CodeType:
    global _flags
    compiled: CodeType = compile(tree, filename, mode, _flags, True)
    _flags |= compiled.co_flags & _FUTURES
    return compiled


def compiler_state() -> tuple[int, int]:
    """Returns the flags of the `__future__` imports and the number of named fragments, for a snapshot."""
    return _flags, _fragment_count


def restore_compiler_state(flags: int, fragments: int) -> None:
    global _flags, _fragment_count
    _flags = flags
    _fragment_count = fragments


def _is_silenced(last: ast.Expr, code: str) -> bool:
    """Whether a semicolon follows the last expression, which hides its value."""
    if ";" not in code:
        return False
    line = sources.lines(code)[(last.end_lineno or 1) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")


def _starts_tasks(compiled: CodeType) -> bool:
    """Whether the code calls `asyncio.create_task` outside a function without starting an event loop itself."""
    names = set(compiled.co_names)
    for inner in compiled.co_consts:
        if getattr(inner, "co_name", "") in ("<listcomp>", "<setcomp>", "<dictcomp>"):
            names.update(inner.co_names)
    return "create_task" in names and "asyncio" in names and names.isdisjoint(_LOOP_STARTERS)


def _execute(compiled: CodeType, scope: dict[str, Any] | None) -> object:
    if not compiled.co_flags & _COROUTINE and _starts_tasks(compiled):
        with imports.standard:
            from .event_loop import call_in_loop
        return call_in_loop(lambda: eval(compiled, namespace.variables, scope))
    value = eval(compiled, namespace.variables, scope)
    if compiled.co_flags & _COROUTINE:
        with imports.standard:
            from .event_loop import wait_for
        return wait_for(value)
    return value
