"""Compiles and runs a cell's text, and gives the value of its last expression."""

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
_OWN_LOOP = ("run", "run_until_complete", "run_forever", "new_event_loop", "Runner")
_WATCHER = f"{__package__}.state.statements"
_syntax: Any = _ast
_flags: int = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_fragments = 0
_prepared: dict[tuple[str, str], list[CodeType]] = {}


def run(code: str, filename: str, scope: dict[str, Any] | None = None) -> object:
    """Nothing runs unless all of it compiles."""
    sources.keep(filename, code)
    steps = _prepared.get((code, filename))
    _prepared.clear()
    value = None
    may_start_tasks = "create_task" in code
    for step in steps or _steps(*parse(code, filename), filename):
        if may_start_tasks or step.co_flags & _COROUTINE:
            value = _execute(step, scope)
        else:
            value = eval(step, namespace.variables, scope)
    return value


def prepare(code: str, filename: str) -> None:
    """Compiles what the next `run` may be given. It leaves no trace: errors, warnings and futures are for `run`."""
    _prepared.clear()
    if "__future__" in code:
        return
    filters: Any = getattr(sys.modules.get("warnings", _warnings), "filters", None)
    # The compiler gives its warnings the file's name as their module, so other threads' warnings pass.
    refusal = "error", None, Warning, filename, 0
    try:
        filters.insert(0, refusal)
        try:
            _prepared[code, filename] = _steps(_parse(code, filename), code, filename)
        finally:
            filters.remove(refusal)
    except Exception:
        pass


def _steps(tree: ast.Module, python: str, filename: str) -> list[CodeType]:
    """The statements, and then the last expression if it is to be shown."""
    if "import" in python or _WATCHER in sys.modules:
        _watch(tree, python, filename)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, _ast.Expr) or _is_silenced(last, python):
        return [build(tree, filename, "exec")]
    tree.body.pop()
    statements = [build(tree, filename, "exec")] if tree.body else []
    return [*statements, build(_syntax.Expression(last.value), filename, "eval")]


def _watch(tree: ast.Module, python: str, filename: str) -> None:
    """Lets a snapshot keep what the cell changes inside libraries."""
    if _WATCHER not in sys.modules:
        with imports.standard:
            __import__(_WATCHER)
    sys.modules[_WATCHER].watch(tree, python, filename)


def run_fragment(code: str, label: str, scope: dict[str, Any] | None = None) -> object:
    """Runs code that is part of a cell, such as the body of a magic."""
    global _fragments
    _fragments += 1
    return run(code, f"<{label} {_fragments}>", scope)


def parse(code: str, filename: str) -> tuple[ast.Module, str]:
    """Valid Python is never searched for magics."""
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


def build(tree: Any, filename: str, mode: str) -> CodeType:
    global _flags
    compiled: CodeType = compile(tree, filename, mode, _flags, True)
    _flags |= compiled.co_flags & _FUTURES
    return compiled


def progress() -> tuple[int, int]:
    """What `resume` needs in another process: the `__future__` imports, and how many fragments have a name."""
    return _flags, _fragments


def resume(flags: int, fragments: int) -> None:
    global _flags, _fragments
    _flags, _fragments = flags, fragments


def _is_silenced(last: ast.Expr, code: str) -> bool:
    if ";" not in code:
        return False
    line = sources.lines(code)[(last.end_lineno or 1) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")


def _starts_tasks(compiled: CodeType) -> bool:
    """Whether it calls `asyncio.create_task` outside a function, and has no loop of its own."""
    names = set(compiled.co_names)
    for inner in compiled.co_consts:
        if getattr(inner, "co_name", "") in ("<listcomp>", "<setcomp>", "<dictcomp>"):
            names.update(inner.co_names)
    return "create_task" in names and "asyncio" in names and names.isdisjoint(_OWN_LOOP)


def _execute(compiled: CodeType, scope: dict[str, Any] | None) -> object:
    if not compiled.co_flags & _COROUTINE and _starts_tasks(compiled):
        with imports.standard:
            from .awaiting import call_in_loop
        return call_in_loop(lambda: eval(compiled, namespace.variables, scope))
    value = eval(compiled, namespace.variables, scope)
    if compiled.co_flags & _COROUTINE:
        with imports.standard:
            from .awaiting import wait_for
        return wait_for(value)
    return value
