"""The `save` query."""

from __future__ import annotations

import sys
import warnings
from types import FunctionType, ModuleType

from .. import namespace
from ..channel import Frame
from ..system import native
from . import paths, surroundings, weighing
from .packing import Packer
from .settings import SETTINGS
from .stream import WriteError, Writer


def answer(request: Frame) -> Frame:
    filters: list[object] = list(warnings.filters)
    try:
        with open(request["path"], "wb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            native.widen_pipe(file.fileno())
            writer = Writer(file)
            packer = Packer(writer)
            try:
                report = _save(packer, filters)
            finally:
                packer.close()
            writer.end()
    except (OSError, WriteError) as error:
        raise OSError(f"Could not write the snapshot: {getattr(error, 'strerror', None) or error}.") from None
    return report


def _save(packer: Packer, filters: list[object]) -> Frame:
    if reason := packer.add("surroundings", "", surroundings.capture()):
        raise ValueError(f"Could not save the search path and the environment: {reason}.")
    variables = namespace.made()
    packer.add("order", "", list(variables))
    unsaved = {}
    for name in sorted(variables, key=lambda name: _rank(variables[name])):
        value = variables[name]
        if reason := packer.add("variable", name, paths.portable(value) if type(value) is str else value):
            unsaved[name] = reason
    names = sorted(unsaved)
    for name, setting in SETTINGS.items():
        if module := sys.modules.get(setting.module):
            try:
                reason = packer.add("setting", name, setting.read(module))
            except Exception as error:  # An unforeseen version of the library.
                reason = repr(error)
            if reason:
                unsaved[name] = reason
    for entry in filters:
        packer.add("filter", "", entry)
    packer.add("versions", "", surroundings.versions())
    notes = [f"Could not save {name}: {reason[:300].rstrip('.')}." for name, reason in sorted(unsaved.items())]
    return {"unsaved": names, "notes": notes}


def _rank(value: object) -> int:
    """Loading a model may use modules, functions and constants. A failure costs less before the large values."""
    if issubclass(type(value), (ModuleType, FunctionType, type)):
        return 0
    size = weighing.known_size(value)
    return 2 if size is None else 1 if size < 1 << 20 else 3
