"""The cells' `__main__` module. It holds only what cells defined; the names that Assay adds are in `builtins`."""

from __future__ import annotations

import builtins
import sys

from . import imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

module = type(sys)("__main__")
variables: dict[str, Any] = vars(module)
variables["__builtins__"] = builtins
_INITIAL = dict(variables)
_RESULTS = ("_", "__", "___")
# The original `__main__` is kept alive, so that the running script keeps its globals.
_launcher = sys.modules["__main__"]


def install() -> None:
    from .host import host

    sys.modules["__main__"] = module
    sys.argv = [""]
    sys.breakpointhook = _breakpoint
    vars(builtins).update(host=host, display=_display, get_ipython=_shell, input=_input, exit=_exit, quit=_exit)


def remember_result(result: object) -> None:
    """Keeps the last three results. A cell's own `_` hides them, as it would at Python's prompt."""
    shared = vars(builtins)
    shared["___"] = shared.get("__", "")
    shared["__"] = shared.get("_", "")
    shared["_"] = result
    # After `for _ in ...`, `_` should be the next result again. A function named `_`, such as gettext's, is kept.
    if "_" in variables and not callable(variables["_"]):
        del variables["_"]


def public_names() -> list[str]:
    """Returns the sorted names of the variables that do not start with an underscore."""
    return sorted(name for name in list(variables) if isinstance(name, str) and not name.startswith("_"))


def user_variables() -> dict[str, Any]:
    """Returns every variable that cells defined, including private ones."""
    pairs = [(name, value) for name, value in list(variables.items()) if isinstance(name, str)]
    return {name: value for name, value in pairs if name not in _INITIAL and name != "__warningregistry__"}


def reset() -> None:
    variables.clear()
    variables.update(_INITIAL)
    for name in _RESULTS:
        vars(builtins).pop(name, None)


def _display(*objects: object, **options: Any) -> Any:
    """Shows objects in the notebook. Takes `raw`, `metadata`, `display_id`, `include`, `exclude` and `clear`."""
    from .display import display

    return display(*objects, **options)


def _shell() -> Any:
    """The part of IPython's shell that notebooks and libraries use."""
    with imports.standard:
        from .shell import shell

    return shell


def _input(prompt: object = "") -> str:
    """Asks the user for a line."""
    from .prompts import read_line

    return read_line(str(prompt))


def _exit(code: object = None) -> NoReturn:
    """Ends the cell. The variables stay."""
    raise SystemExit(code)


def _breakpoint(*arguments: object, **options: object) -> None:
    from .prompts import debugger

    debugger().set_trace(sys._getframe(1))
