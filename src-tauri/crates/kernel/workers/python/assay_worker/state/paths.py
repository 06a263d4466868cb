"""Paths under the workspace, which come back under the workspace that loads them."""

from __future__ import annotations

import os
from typing import Any

from .. import origin


class Relative:
    """Is loaded as text: the workspace's path, and then the rest."""

    def __init__(self, rest: str) -> None:
        self._rest = rest

    def __reduce__(self) -> tuple[Any, ...]:
        return absolute, (self._rest,)


def absolute(rest: str) -> str:
    return origin.workspace + rest


def portable(text: str) -> str | Relative:
    root = origin.workspace
    is_inside = text.startswith(root) and text[len(root) : len(root) + 1] in ("", os.sep, "/")
    return Relative(text[len(root) :]) if is_inside and "\n" not in text else text
