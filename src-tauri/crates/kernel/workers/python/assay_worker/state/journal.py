"""A record of what cells changed inside libraries, which pickle does not save.

For an assignment it records the place, and a snapshot saves that place's current value. For a call that only configures
a library it records the arguments, and loading the snapshot repeats the call. A call that did more than that is never
repeated.
"""

from __future__ import annotations

import builtins
import sys
import time
from _functools import partial  # type: ignore[import-not-found,unused-ignore]

from .. import cell, imports, namespace
from . import effects, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .places import Place

    # The text of a call's first line, the file name of its cell, and the number of its last line.
    Origin = tuple[str, str, int]
    # A call's origin, the dotted name of its callee, and whether it is a statement (for a decorator: is a call).
    CallSite = tuple[Origin, tuple[str, ...], bool]

BUILTIN_NAME = "__assay_journal__"
# What a snapshot saves for a place: its value, a built-in container's contents, or the items of any mapping.
VALUE = "value"
CONTENTS = "contents"
ITEMS = "items"
# A function is taken to configure its library if one of these is a word of its name.
_SETTER_WORDS = frozenset(
    """activate add config configure deactivate disable enable init initialize install limit limits option options patch
    reconfigure register reset restore seed set signal switch theme tzset umask unregister update
    use""".split()  # noqa: SIM905
)
_SETTER_PREFIXES = ("set", "reset", "register", "addfont")
# A function with one of these words does its work when it is called, and leaves nothing to be restored.
_ACTION_WORDS = frozenset(
    """assert check clear close collect commit delete destroy display download dump exit export flush log play plot
    pprint print quit remove run save send show shutdown sleep stop synchronize test upload wait warn write""".split()  # noqa: SIM905
)
_GETTER_WORDS = ("describe", "get", "has", "is", "read")
# These are named like setters, but start a debugger and a timer.
_NOT_SETTERS = ("set_trace", "setitimer")
# A snapshot saves the current state of these by other means.
_SAVED_ELSEWHERE = (
    "decimal.",
    "logging.",
    "matplotlib.pyplot.rcParams.",
    "matplotlib.rcParams.",
    "numpy.random.",
    "os.environ.",
    "random.",
    "sys.argv.",
    "sys.modules.",
    "sys.path.",
    "warnings.",
)
_MAX_SECONDS = 5
_MAX_CALLS_OF_A_STATEMENT = 200


class Call:
    """A recorded call. `problem` says why it cannot be repeated, if it cannot."""

    def __init__(self, origin: Origin, place: Place, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.origin = origin
        self.place = place
        self.arguments = tuple(_copy(value) for value in arguments)
        self.keywords = {name: _copy(value) for name, value in keywords.items()}
        # The function or class that the call's result was applied to, as a decorator.
        self.decorated: object = None
        self.problem: str | None = None

    @property
    def is_seed(self) -> bool:
        return "seed" in words(str(self.place[-1]))

    @property
    def values(self) -> list[Any]:
        return [*self.arguments, *self.keywords.values()]


class State:
    """The journal's state. A snapshot saves all of these attributes, by name."""

    def __init__(self) -> None:
        self.aliases: dict[str, Place] = {}
        # The modules of `from module import *`, in order.
        self.starred: dict[str, None] = {}
        self.assignments: dict[tuple[Place, str], None] = {}
        self.assigned_attributes: set[str] = set()
        self.setup_functions: set[str] = set()
        # The user's modules whose source has been searched for calls that configure a library.
        self.scanned_modules: set[str] = set()
        # The user's modules that could not be fully restored from a snapshot.
        self.incomplete_modules: set[str] = set()


state = State()
calls: dict[object, Call] = {}
_open_calls: list[tuple[CallSite, Any, tuple[Any, ...], dict[str, Any], Call | None, float]] = []
# The states of Python's and NumPy's global random generators, from before a call that seeds.
_random_states_before: list[object] = []
_setter_cache: dict[str, bool] = {}
# The last call of one of the user's functions, whose source is yet to be scanned. In a loop, only the last call is.
_unscanned_calls: list[tuple[Origin, Any, tuple[Any, ...], dict[str, Any]]] = []
setattr(builtins, BUILTIN_NAME, sys.modules[__name__])


def words(name: str) -> list[str]:
    spaced = "".join(f"_{sign}" if sign.isupper() and name[at - 1].islower() else sign for at, sign in enumerate(name))
    return spaced.lower().split("_")


def is_setter(name: str) -> bool:
    if name not in _setter_cache:
        parts = words(name)
        is_named_so = not _SETTER_WORDS.isdisjoint(parts) or name.startswith(_SETTER_PREFIXES)
        is_other = parts[0] in _ACTION_WORDS or parts[0] in _GETTER_WORDS or name in _NOT_SETTERS
        _setter_cache[name] = is_named_so and not is_other
    return _setter_cache[name]


def is_builtin(name: str) -> bool:
    return name in vars(builtins)


def starred_place(name: str) -> Place | None:
    modules = (module for module in reversed(state.starred) if name in getattr(sys.modules.get(module), "__dict__", ()))
    return next(((*module.split("."), name) for module in modules), None)


def is_saved_elsewhere(place: Place) -> bool:
    return (".".join(map(str, place)) + ".").startswith(_SAVED_ELSEWHERE)


def record_assignment(place: Place, part: str) -> None:
    if not is_saved_elsewhere(place):
        state.assignments.pop((place, part), None)
        state.assignments[place, part] = None


def before_import(name: str) -> None:
    """Unloads a module that was not fully restored, so that the cell's import runs it again."""
    for module in [each for each in state.incomplete_modules if f"{each}.".startswith(f"{name}.")]:
        state.incomplete_modules.remove(module)
        sys.modules.pop(module, None)


def begin(site: CallSite, callee: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Starts watching a call, and returns what the cell calls in place of `callee`."""
    origin, names, is_statement = site
    place = _library_place(names, callee)
    call = candidate(origin, place, callee, arguments, keywords, is_statement) if place else None
    if call:
        _scan_called_function()
        _random_states_before[:] = _random_states() if call.is_seed else []
        effects.start_recording()
    if _end_cell not in cell.after:
        cell.after.append(_end_cell)
    # This replaces the whole list, because a call that raised has left its entry behind.
    _open_calls[:] = [(site, callee, arguments, keywords, call, time.perf_counter())] if call or not place else []
    return partial(callee, *arguments, **keywords) if callable(callee) else callee


def end(result: object) -> object:
    if not _open_calls:
        return result
    (origin, _, is_statement), callee, arguments, keywords, call, began = _open_calls.pop()
    if call:
        effect = effects.stop_recording() or ("takes long" if time.perf_counter() - began > _MAX_SECONDS else None)
        _record_if_configuring(call, callee, result, effect, is_statement)
    elif hasattr(callee, "__code__") and any(map(is_setter, callee.__code__.co_names)):
        if _unscanned_calls and _unscanned_calls[0][0] != origin:
            _scan_called_function()
        _unscanned_calls[:] = [(origin, callee, arguments, keywords)]
    return result


def _scan_called_function() -> None:
    if _unscanned_calls:
        with imports.standard:
            from .setup_code import record_function
        record_function(*_unscanned_calls.pop())


def _end_cell() -> None:
    """Cleans up after a cell. If a watched call raised, `end` was never reached."""
    cell.after.remove(_end_cell)
    effects.stop_recording()
    _open_calls.clear()
    _scan_called_function()


def decorator(site: CallSite, callee: Any, /, *arguments: Any, **keywords: Any) -> Callable[[Any], Any]:
    origin, names, is_call = site
    decorate = callee(*arguments, **keywords) if is_call else callee

    def apply(definition: Any) -> Any:
        result = decorate(definition)
        if place := _library_place(names, callee):
            record_decorator(origin, place, definition, (arguments, keywords) if is_call else None)
        return result

    return apply


def record_decorator(origin: Origin, place: Place, definition: Any, given: tuple[Any, Any] | None) -> None:
    """Records a decorator's use. `given` has the decorator's own arguments, if it is itself a call."""
    call = Call(origin, place, *(given or ((definition,), {})))
    call.decorated = definition if given else None
    record(call)


def candidate(
    origin: Origin, place: Place, callee: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], is_statement: bool
) -> Call | None:
    """Returns the call to record, or None if it clearly does something other than configure its library."""
    name = str(place[-1])
    values = [*arguments, *keywords.values()]
    if is_saved_elsewhere(place) or type(getattr(callee, "__self__", None)) in places.CONTAINERS:
        return None
    # Check the function's real module: `pylab.seed` is NumPy's, for example.
    module_name = getattr(callee, "__module__", None) or type(getattr(callee, "__self__", None)).__module__
    if "seed" in name and is_saved_elsewhere((module_name,)):
        return None
    if name in _NOT_SETTERS:
        return None
    if not is_setter(name):
        is_possible = is_statement and _ACTION_WORDS.isdisjoint(words(name)) and not places.is_standard(str(place[0]))
        is_possible = is_possible and not _has_open_figure() and all(map(places.is_plain, values))
    elif len(values) > 1 and "register" not in name.lower():
        # `set_node_attributes(graph, ...)` changes its first argument, which is saved like any variable.
        is_possible = not arguments or places.is_plain(arguments[0]) or isinstance(arguments[0], type)
    else:
        is_possible = True
    return Call(origin, place, arguments, keywords) if is_possible else None


def record(call: Call) -> None:
    """Adds a call to the journal. It replaces an earlier call with the same arguments, or an earlier seed."""
    key: object = call
    if call.is_seed:
        key = call.place
    elif call.decorated is None and all(map(places.is_plain, call.values)):
        key = call.place, repr((call.arguments, call.keywords))
    calls.pop(key, None)
    calls[key] = call
    if len(calls) > _MAX_CALLS_OF_A_STATEMENT:
        same = [other_key for other_key, other in calls.items() if other.origin == call.origin]
        if len(same) > _MAX_CALLS_OF_A_STATEMENT:
            del calls[same[0]]
            call.problem = "it ran too often to be repeated"


def _record_if_configuring(call: Call, callee: Any, result: object, effect: str | None, is_statement: bool) -> None:
    if call.is_seed and _random_states_before != _random_states() and not _has_compiled_code(str(call.place[0])):
        # The call seeded the global generators, whose states are saved anyway.
        return
    if is_setter(str(call.place[-1])):
        # A setter returns nothing, the old setting, or a value that the statement discards.
        has_plain_arguments = all(map(places.is_plain, call.values))
        is_setting = result is None or (has_plain_arguments and (is_statement or places.is_plain(result)))
        if is_setting or any(result is value for value in call.values):
            call.problem = effect and f"it {effect}, so it is not repeated"
            record(call)
    elif result is None and not effect and not _has_open_figure() and not effects.names_a_file(call.values):
        # A string of several words may be a command, such as SQL, whose effects in compiled code are not seen.
        has_command = any(isinstance(value, str) and len(value.split()) > 1 for value in call.arguments)
        if hasattr(callee, "__code__") and not has_command:
            record(call)
        elif not has_command or _has_compiled_code(str(call.place[0])):
            call.problem = "compiled code may hold what it did"
            record(call)


def _random_states() -> list[object]:
    random = sys.modules.get("random")
    numpy = sys.modules.get("numpy.random")
    return [random and random.getstate(), numpy and repr(numpy.get_state(legacy=False))]


def _has_compiled_code(package: str) -> bool:
    modules = (module for name, module in list(sys.modules.items()) if name.lstrip("_").partition(".")[0] == package)
    return any(str(getattr(module, "__file__", "")).endswith((".so", ".pyd")) for module in modules)


def _library_place(names: tuple[str, ...], callee: object) -> Place | None:
    """Returns the callee's place in a library. Returns None for the user's code, or if the name has been rebound."""
    root = state.aliases.get(names[0]) or starred_place(names[0])
    if not root or any(places.is_user_module(name) for name in (root[0], getattr(callee, "__module__", None))):
        return None
    try:
        is_imported = places.resolve(root, may_import=False) is namespace.variables.get(names[0])
    except (AttributeError, LookupError, TypeError):
        return None
    return (*root, *names[1:]) if is_imported else None


def _has_open_figure() -> bool:
    figures = sys.modules.get("matplotlib._pylab_helpers")
    return bool(figures and figures.Gcf.figs)


def _copy(value: Any) -> Any:
    """Copies a small container, so that later changes to it do not alter the recorded call."""
    if not places.is_plain(value) or type(value) in places.ATOMS:
        return value
    return {key: _copy(item) for key, item in value.items()} if type(value) is dict else type(value)(map(_copy, value))
