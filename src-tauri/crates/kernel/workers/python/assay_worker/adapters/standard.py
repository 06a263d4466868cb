"""Adapts the parts of the standard library that expect a terminal or a script file."""

from __future__ import annotations

import os

from .. import imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def getpass(module: Any) -> None:
    def ask(prompt: str = "Password: ", stream: object = None, **options: object) -> str:
        """Asks the user for a secret, which is not shown."""
        from ..prompts import read_line

        return read_line(prompt, password=True)

    module.getpass = ask


def inspect(module: Any) -> None:
    """Lets `inspect` find the cell that defined a class. It normally asks the class's module, which has no file."""
    original = module.getfile

    def getfile(object: Any) -> Any:
        if isinstance(object, type) and object.__module__ == "__main__":
            with imports.standard:
                from ..definitions import locate
            if found := locate(object.__qualname__.partition(".")[0], object):
                return found[0]
        return original(object)

    module.getfile = getfile


def reduction(module: Any) -> None:
    """Sends the cells' functions and classes to child processes that did not inherit them."""

    def reducer_override(self: object, value: Any) -> Any:
        if not callable(value) or getattr(value, "__module__", None) != "__main__":
            return NotImplemented
        with imports.standard:
            from ..spawn_sender import reduce
        return reduce(value)

    module.ForkingPickler.reducer_override = reducer_override


def spawn(module: Any) -> None:
    """Lets a spawned process import `spawn_receiver`, which unpacks those functions and classes."""
    original = module.get_preparation_data

    def get_preparation_data(name: str) -> Any:
        data = original(name)
        data["sys_path"].append(os.path.dirname(os.path.dirname(imports.__file__)))
        return data

    module.get_preparation_data = get_preparation_data
