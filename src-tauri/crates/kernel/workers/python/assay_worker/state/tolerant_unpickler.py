"""An unpickler that continues after a failure, and tracks which objects hold something that it could not rebuild.

Later records refer to the intact parts of a record that failed, so that record must be read to its end.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from . import effects
from .code import FILLERS
from .pickling import persistent_object

_Base: Any = pickle._Unpickler
_ATOMS = frozenset(map(id, (str, bytes, int, float, bool, type(None))))
_TO_MARK = -1
# The opcodes that create an object, and how many objects each takes from the stack.
_CREATING_OPCODES = {
    pickle.REDUCE: 2,
    pickle.NEWOBJ: 2,
    pickle.NEWOBJ_EX: 3,
    pickle.STACK_GLOBAL: 2,
    pickle.TUPLE1: 1,
    pickle.TUPLE2: 2,
    pickle.TUPLE3: 3,
    pickle.TUPLE: _TO_MARK,
    pickle.FROZENSET: _TO_MARK,
}
# The opcodes that move objects from the stack into the object below them.
_MUTATING_OPCODES = {
    pickle.BUILD: 1,
    pickle.APPEND: 1,
    pickle.SETITEM: 2,
    pickle.APPENDS: _TO_MARK,
    pickle.SETITEMS: _TO_MARK,
    pickle.ADDITEMS: _TO_MARK,
}


class _Missing:
    """A placeholder for an object that could not be rebuilt."""

    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts


class TolerantUnpickler(_Base):  # type: ignore[misc]
    stack: list[Any]

    def __init__(self, source: Any, memo: dict[int, object], call: Callable[[Callable[[], object]], object]) -> None:
        super().__init__(source, buffers=source)
        self.memo = memo
        self._call = call
        # Both are keyed by id, and hold the object itself so that its id is not reused.
        self._failures: dict[int, tuple[object, str]] = {}
        self._holders: dict[int, list[object]] = {}
        self.dispatch = dict(_Base.dispatch)
        for opcode, count in {**_CREATING_OPCODES, **_MUTATING_OPCODES}.items():
            self.dispatch[opcode[0]] = partial(TolerantUnpickler._step, opcode=opcode, count=count)

    def find_class(self, module: str, name: str) -> Any:
        return effects.before_lookup(module, name) or super().find_class(module, name)

    def persistent_load(self, key: str) -> object:
        return persistent_object(key)

    def failure_of(self, value: object) -> str | None:
        found = self._failures.get(id(value))
        return found[1] if found else None

    def _step(self, opcode: bytes, count: int) -> None:
        below = self.metastack[-1] if count == _TO_MARK else self.stack
        height = len(below) - max(count, 0)
        depth = len(self.metastack) - (count == _TO_MARK)
        parts = self.stack[:] if count == _TO_MARK else self.stack[height:]
        targets = [below[height - 1]] if opcode in _MUTATING_OPCODES else []
        reason = next(filter(None, map(self.failure_of, parts + targets)), None) or self._try(opcode)
        if reason:
            del self.metastack[depth:], below[height:]
            self.stack = below
            self.append = below.append
            if not targets:
                below.append(_Missing(parts))
        if opcode == pickle.REDUCE and any(parts[0] is filler for filler in FILLERS):
            arguments = parts[1].parts if type(parts[1]) is _Missing else parts[1]
            self._link(arguments[0], [arguments[1]], reason)
        else:
            self._link(below[-1], parts, reason)

    def _try(self, opcode: bytes) -> str | None:
        try:
            self._call(partial(_Base.dispatch[opcode[0]], self))
        except (Exception, SystemExit) as error:
            return f"{type(error).__name__}: {error}"
        return None

    def _link(self, holder: object, parts: list[object], reason: str | None) -> None:
        """Records what `holder` contains, and spreads a failure to everything that holds it.

        A part that is intact now may fail later, if it is in a cycle and is still being filled.
        """
        if id(type(holder)) in _ATOMS:
            return
        for part in parts:
            if id(type(part)) not in _ATOMS:
                self._holders.setdefault(id(part), [part]).append(holder)
        pending = [holder]
        while reason and pending:
            value = pending.pop()
            if id(value) not in self._failures:
                self._failures[id(value)] = value, reason
                pending += self._holders.pop(id(value), [])
