"""Points IPython's display functions at the notebook, and stands in for IPython where it is not installed."""

from __future__ import annotations

import builtins
import sys
from importlib.machinery import ModuleSpec

from .. import display, imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_FUNCTIONS = ("display", "update_display", "publish_display_data", "clear_output", "DisplayHandle")
# The version that the stand-in claims. matplotlib uses the internals of IPython versions before 8.24.
_VERSION = (8, 24, 0, "")
_get_ipython = vars(builtins)["get_ipython"]


def redirect_display(module: Any) -> None:
    vars(module).update({name: getattr(display, name) for name in _FUNCTIONS if name in vars(module)})


def redirect_shell(module: Any) -> None:
    module.get_ipython = _get_ipython


def stand_in() -> ModuleSpec:
    loader: Any = _StandIn()
    return ModuleSpec("IPython", loader, is_package=True)


def _magic_decorator(kind: str) -> Callable[[Any], Any]:
    def register(target: Any, name: str | None = None) -> Any:
        if isinstance(target, str):
            return lambda function: register(function, target)
        _get_ipython().register_magic_function(target, kind, name)
        return target

    return register


class _StandIn:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, package: ModuleType) -> None:
        with imports.standard:
            from . import media
        shown = {name: getattr(display, name) for name in _FUNCTIONS} | media.exports()
        shell = {"get_ipython": _get_ipython}
        magic = {f"register_{kind}_magic": _magic_decorator(kind) for kind in ("line", "cell", "line_cell")}
        vars(package).update(shell, version_info=_VERSION, __version__="8.24.0")
        contents: dict[str, dict[str, Any]] = {
            "display": shown,
            "core": {},
            "core.display": shown,
            "core.display_functions": shown,
            "core.getipython": shell,
            "core.magic": magic,
            "lib": {},
            "lib.display": shown,
        }
        for path, names in contents.items():
            name = f"IPython.{path}"
            module = sys.modules[name] = type(sys)(name)
            vars(module).update(names, __path__=[], __spec__=ModuleSpec(name, None, is_package=True))
            parent, _, child = name.rpartition(".")
            setattr(sys.modules[parent], child, module)
