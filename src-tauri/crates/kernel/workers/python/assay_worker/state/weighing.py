"""The `weigh` query: how much a snapshot would hold, and whether ending the process would end work."""

from __future__ import annotations

import gc
import os
import sys
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from .. import namespace, origin
from ..channel import Frame
from ..queries import glance
from . import activity, journal, surroundings

_SAMPLE = 30
_DEPTH = 8
_OBJECTS = 3000


def answer(request: Frame) -> Frame:
    variables = namespace.made()
    seen: dict[int, object] = {id(namespace.variables): None}
    size = sum(_size(value, seen, _DEPTH, len(seen) + _OBJECTS) for value in variables.values())
    return {"size": size, "is_empty": not variables and _is_as_it_began(), "is_working": activity.is_working()}


def _is_as_it_began() -> bool:
    try:
        is_home = os.getcwd() == origin.workspace
    except OSError:
        is_home = True
    return is_home and not journal.calls and sys.path == origin.path and not surroundings.changed_environment()


def known_size(value: object) -> int | None:
    try:
        return glance.size(value)
    except Exception:
        return None


def _size(value: Any, seen: dict[int, object], depth: int, limit: int) -> int:
    """Scales up from a sample of what each object holds."""
    kind = type(value)
    if id(value) in seen or issubclass(kind, (ModuleType, FunctionType, type)):
        return 0
    seen[id(value)] = value
    is_sequence = any(kind is other for other in (list, tuple, set, frozenset))
    if not is_sequence and kind is not dict and (size := known_size(value)) is not None:
        return size
    if is_sequence or kind is dict:
        own, count = sys.getsizeof(value), len(value)
        parts = list(islice(value.values() if kind is dict else value, _SAMPLE))
    else:
        parts = gc.get_referents(value)
        own, count = 64, len(parts)
    if not depth or len(seen) > limit:
        return own
    sample = parts[:_SAMPLE]
    return own + sum(_size(part, seen, depth - 1, limit) for part in sample) * count // max(len(sample), 1)
