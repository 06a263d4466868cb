"""Preserves a set's iteration order, which depends on its history and not only on its items.

Python has no way to choose an order, so the set's hash table is read and rebuilt, after a check of its layout.
"""

from __future__ import annotations

import sys
from array import array
from typing import Any

from .. import imports

_MAX_ITEMS = 1_000_000
# The hash in the slot of an item that was removed.
_REMOVED = -1


def would_change(value: Any) -> bool:
    return 1 < len(value) <= _MAX_ITEMS and list(set(iter(value))) != list(value)


def describe(value: Any) -> tuple[Any, list[object], array[int]] | None:
    """Returns the set, its items in order, and for each slot whether it was ever used and the hash in it."""
    table = _table(value)
    if table is None:
        return None
    table[::2] = array(table.typecode, map(bool, table[::2]))
    return value, list(value), table


def reorder(value: Any, items: list[object], table: array[int]) -> None:
    """Rebuilds the set's table. It does nothing if an item's hash has changed, as one based on an address does."""
    own = {item: item for item in value}
    slots = [at for at in range(0, len(table), 2) if table[at] and table[at + 1] != _REMOVED]
    if not len(own) == len(items) == len(slots) or _table(value) is None:
        return
    if any(item not in own or hash(item) != table[at + 1] for item, at in zip(items, slots)):
        return
    scratch = {1}
    scratch.remove(1)
    marker = max((_table(scratch) or [0])[::2])
    filled = sum(table[::2])
    table[::2] = array(table.typecode, (marker if is_used else 0 for is_used in table[::2]))
    for item, at in zip(items, slots):
        table[at] = id(own[item])

    ctypes = _ctypes()
    allocate = ctypes.pythonapi["PyMem_Malloc"]
    free = ctypes.pythonapi["PyMem_Free"]
    allocate.restype = ctypes.c_void_p
    allocate.argtypes = [ctypes.c_size_t]
    free.restype = None
    free.argtypes = [ctypes.c_void_p]
    content = table.tobytes()
    header = _header(value)
    if not (memory := allocate(len(content))):
        return
    ctypes.memmove(memory, content, len(content))
    # The smallest table is stored inside the set object, and must not be freed.
    old = header[3] if not id(value) <= header[3] < id(value) + set.__basicsize__ else None
    header[0] = filled
    header[2] = len(table) // 2 - 1
    header[3] = memory
    free(old)


def _ctypes() -> Any:
    with imports.standard:
        import ctypes
    return ctypes


def _header(value: Any) -> Any:
    """Maps the set's header: the slots ever used, the number of items, the table's size minus one, and its address."""
    return (_ctypes().c_ssize_t * 4).from_address(id(value) + object.__basicsize__)


def _table(value: Any) -> array[int] | None:
    """Returns each slot's address and hash, or None if this Python lays out sets differently."""
    if sys.implementation.name != "cpython" or sys.maxsize < 1 << 32 or "t" in getattr(sys, "abiflags", ""):
        return None
    filled, count, mask, address = _header(value)
    size = (mask + 1) * 16
    if count != len(value) or not count <= filled <= mask or value.__sizeof__() - set.__basicsize__ not in (0, size):
        return None
    table = array("q", _ctypes().string_at(address, size))
    keys = [key for key, hashed in zip(table[::2], table[1::2]) if key and hashed != _REMOVED]
    return table if keys == list(map(id, value)) else None
