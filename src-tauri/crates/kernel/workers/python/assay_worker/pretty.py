"""Formats a value as plain text: like `repr`, but long containers are broken into lines and truncated."""

from __future__ import annotations

from itertools import islice

from . import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

WIDTH = 79
MAX_ITEMS = 1000
MAX_VALUES = 20_000
MAX_DEPTH = 30
MAX_CHARACTERS = 200_000
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    dict: ("{", "}"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def text(value: object, printer: Callable[..., object] | None = None) -> str:
    page = Page()
    if printer:
        printer(value, page, False)
    else:
        page.pretty(value)
    full_text = "".join(page.pieces)
    if len(full_text) <= MAX_CHARACTERS:
        return full_text
    half = MAX_CHARACTERS // 2
    return f"{full_text[:half]}\n... {len(full_text) - 2 * half:,} characters left out ...\n{full_text[-half:]}"


class Page:
    """Collects text. Its public methods are those that `_repr_pretty_` calls."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._ancestor_ids: list[int] = []
        self._budget = MAX_VALUES

    def text(self, piece: str) -> None:
        self.pieces.append(piece)

    def breakable(self, sep: str = " ") -> None:
        self.text(sep)

    def break_(self) -> None:
        self.text("\n")

    def begin_group(self, indent: int = 0, open: str = "") -> None:
        self.text(open)

    def end_group(self, dedent: int = 0, close: str = "") -> None:
        self.text(close)

    def group(self, indent: int = 0, open: str = "", close: str = "") -> _Group:
        self.text(open)
        return _Group(self, close)

    def indent(self, indent: int) -> _Group:
        return _Group(self, "")

    def pretty(self, value: object) -> None:
        self.text(self._lay_out(value, 0))

    def _lay_out(self, value: Any, column: int) -> str:
        self._budget -= 1
        kind = type(value)
        if kind not in _BRACKETS or not value:
            return _leaf(value).replace("\n", "\n" + " " * column)
        start, end = _BRACKETS[kind]
        if id(value) in self._ancestor_ids or len(self._ancestor_ids) >= MAX_DEPTH:
            return f"{start}...{end}"
        column += len(start)
        self._ancestor_ids.append(id(value))
        items = self._items(value, column)
        self._ancestor_ids.pop()
        if len(items) < len(value):
            items.append(f"... {len(value) - len(items):,} more")
        elif kind is tuple and len(items) == 1:
            end = ",)"
        line = ", ".join(items)
        if column + len(line) >= WIDTH or "\n" in line:
            line = (",\n" + " " * column).join(items)
        return start + line + end

    def _items(self, value: Any, column: int) -> list[str]:
        members = list(islice(value.items() if type(value) is dict else value, MAX_ITEMS))
        if type(value) in (set, frozenset) and {type(member) for member in members} in ({str}, {int}, {float}):
            members.sort()
        items = []
        for member in members:
            if self._budget <= 0:
                break
            if type(value) is dict:
                key = self._lay_out(member[0], column) + ": "
                items.append(key + self._lay_out(member[1], column + min(len(key), WIDTH // 2)))
            else:
                items.append(self._lay_out(member, column))
        return items


def _leaf(value: object) -> str:
    if isinstance(value, float) and display.float_format:
        return display.float_format % value
    try:
        return repr(value)
    except ValueError:
        if type(value) is not int:
            raise
        return f"<an integer of {value.bit_length():,} bits>"  # Python limits the digits that it converts.


class _Group:
    def __init__(self, page: Page, close: str) -> None:
        self._page = page
        self._close = close

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._page.text(self._close)
