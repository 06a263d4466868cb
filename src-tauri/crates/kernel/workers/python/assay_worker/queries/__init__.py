"""Answers the app's queries between cells. Only figures and snapshots may run the user's code or read much data."""

from __future__ import annotations

from importlib import import_module

from .. import accesses, channel, imports

_MODULES = {
    "complete": "completion",
    "signature": "signatures",
    "help": "documentation",
    "variables": "variables",
    "members": "variables",
    "table": "tables",
    "figure": "figures",
    "flush": "open_files",
}
# These queries silence warnings themselves, because the warning filters are part of a snapshot.
_STATE = {"weigh": "size_estimate", "save": "saving", "load": "loading"}


def answer(request: channel.Frame) -> None:
    reply = {"type": "reply", "id": request["id"]}
    try:
        channel.send({**reply, "result": _result(request)})
    except BaseException as error:  # No failed query may end the kernel and lose its variables.
        channel.send({**reply, "error": str(error) or type(error).__name__})


def _result(request: channel.Frame) -> object:
    what = request["what"]
    if what == "log_accesses":
        accesses.start()
        return None
    if what in _STATE:
        with imports.standard:
            module = import_module(f"..state.{_STATE[what]}", __package__)
        return module.answer(request)
    if what not in _MODULES:
        raise ValueError(f"The Python kernel has no query {what!r}.")
    with imports.standard:
        module = import_module(f"{__package__}.{_MODULES[what]}")
        import warnings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return module.answer(request)
