"""Saves paths under the workspace so that they load as paths under whichever workspace loads them."""

from __future__ import annotations

import os
from typing import Any

from .. import startup


class Relative:
    """A path relative to the workspace, which loads as a string: the workspace's path followed by `rest`."""

    def __init__(self, rest: str) -> None:
        self._rest = rest

    def __reduce__(self) -> tuple[Any, ...]:
        return absolute, (self._rest,)


def absolute(rest: str) -> str:
    return startup.workspace + rest


def portable(text: str) -> str | Relative:
    root = startup.workspace
    is_inside = text.startswith(root) and text[len(root) : len(root) + 1] in ("", os.sep, "/")
    return Relative(text[len(root) :]) if is_inside and "\n" not in text else text
