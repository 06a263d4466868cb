"""What `get_ipython()` returns: the part of IPython's shell that notebooks and libraries use."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from . import cell, display, evaluate, formats, imports, namespace


class Formatter:
    """Lets a library register how its types are rendered in one MIME type."""

    enabled = True

    def __init__(self, mime: str) -> None:
        self.type_printers = formats.printers.setdefault(mime, {})

    def for_type(self, kind: object, func: Callable[..., Any] | None = None) -> Callable[..., Any] | None:
        key = tuple(kind.rsplit(".", 1)) if isinstance(kind, str) else kind
        before = self.type_printers.get(key)
        if func:
            self.type_printers[key] = func
        return before

    def for_type_by_name(self, module: str, name: str, func: Callable[..., Any] | None = None) -> object:
        return self.for_type((module, name), func)

    def pop(self, kind: object, default: object = None) -> object:
        return self.type_printers.pop(kind, default)


class _Formatters(dict[str, Formatter]):
    def __missing__(self, mime: str) -> Formatter:
        return self.setdefault(mime, Formatter(mime))


class Events:
    """Runs callbacks before and after each cell."""

    def __init__(self) -> None:
        self._steps: dict[tuple[str, object], Callable[[], None]] = {}

    def register(self, event: str, function: Callable[..., object]) -> None:
        def step() -> None:
            details = SimpleNamespace(raw_cell="", success=True, result=None, error_in_exec=None)
            try:
                function(*([details] if event.endswith("run_cell") else []))
            except Exception as error:  # A library's callback must not fail every later cell.
                self.unregister(event, function)
                print(f"Removed the {event} callback {function!r}, which failed: {error!r}", file=sys.stderr)

        if event.startswith(("pre_", "post_")) and (event, function) not in self._steps:
            self._steps[event, function] = step
            (cell.before if event.startswith("pre_") else cell.after).append(step)

    def unregister(self, event: str, function: Callable[..., object]) -> None:
        if step := self._steps.pop((event, function), None):
            (cell.before if event.startswith("pre_") else cell.after).remove(step)


def _magics() -> Any:
    with imports.standard:
        from .magics import registry
    return registry


class Shell:
    """Stands in for IPython's shell. Its name and empty `config` tell libraries that there are no widgets here."""

    # pandas looks for this attribute to tell a notebook from a terminal.
    kernel = None
    active_eventloop = None
    colors = "neutral"

    def __init__(self) -> None:
        self.user_ns = self.user_global_ns = namespace.variables
        self.user_module = namespace.module
        self.config: dict[str, Any] = {}
        self.events = Events()
        self.display_formatter = SimpleNamespace(
            formatters=_Formatters(),
            format=lambda value, include=None, exclude=None: display.represent(value, include, exclude),
            active_types=["text/plain", *formats.METHODS],
        )
        self.display_pub = SimpleNamespace(publish=display.publish_display_data, clear_output=display.clear_output)

    def __repr__(self) -> str:
        return "<Assay's shell>"

    @property
    def execution_count(self) -> int:
        return cell.revision

    def run_line_magic(self, magic_name: str, line: str) -> Any:
        return _magics().run_line(magic_name, line, sys._getframe(1).f_locals)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return _magics().run_cell(magic_name, line, cell, sys._getframe(1).f_locals)

    def magic(self, line: str) -> Any:
        name, _, rest = line.lstrip("%").partition(" ")
        return _magics().run_line(name, rest, sys._getframe(1).f_locals)

    def system(self, cmd: str) -> None:
        _magics().run_line("!", cmd, sys._getframe(1).f_locals)

    def getoutput(self, cmd: str) -> Any:
        return _magics().run_line("sx", cmd, sys._getframe(1).f_locals)

    def register_magic_function(
        self, func: Callable[..., object], magic_kind: str = "line", magic_name: str | None = None
    ) -> None:
        _magics().add_user_magic(magic_name or func.__name__, magic_kind, func)

    def register_magics(self, *providers: Any) -> None:
        for provider in providers:
            instance = provider(shell=None) if isinstance(provider, type) else provider
            instance.shell = self
            for kind, functions in instance.magics.items():
                for name, function in functions.items():
                    self.register_magic_function(function, kind, name)

    def run_cell(self, raw_cell: str, *options: object, **more: object) -> SimpleNamespace:
        value = evaluate.run_fragment(raw_cell, "code")
        if value is not None:
            display.result(value, cell.revision)
        return SimpleNamespace(result=value, success=True, error_before_exec=None, error_in_exec=None)

    def ev(self, expression: str) -> Any:
        return eval(expression, self.user_ns)

    def ex(self, code: str) -> None:
        exec(code, self.user_ns)

    def push(self, variables: dict[str, Any], interactive: bool = True) -> None:
        self.user_ns.update(variables)

    def _accept(self, *arguments: object, **options: object) -> None:
        """Does nothing. Libraries call these methods on import, and the worker has nothing that they could change."""

    enable_gui = enable_matplotlib = set_custom_exc = set_hook = set_next_input = _accept


shell = Shell()
