"""The `host` object, through which a cell calls Assay's tools."""

from __future__ import annotations

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from os import PathLike
    from typing import Any


class Error(RuntimeError):
    """A tool failed, or was refused."""

    __module__ = "host"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_error, self.args


def _rebuild_error(*arguments: object) -> Error:
    return Error(*arguments)


class Host:
    """Assay's tools. `host.NAME(...)` calls one, and raises `host.Error` if it fails."""

    Error = Error

    def write_frame(self, frame: Any, path: str | PathLike[str]) -> None:
        """Writes a data frame as an Arrow file, which `host$read_frame(path)` reads in R."""
        from .frames import write

        write(frame, path)

    def read_frame(self, path: str | PathLike[str]) -> Any:
        """Reads an Arrow file, such as one from R's `host$write_frame(frame, path)`, as a pandas data frame."""
        from .frames import read

        return read(path)

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        if tool.startswith("_"):
            raise AttributeError(tool)

        def call(*args: object, **kwargs: object) -> Any:
            from .jsonable import plain

            if channel.forked:
                raise Error(f"host.{tool} cannot be called from a child process. Call it from the cell or a thread.")
            answer = channel.ask({"type": "host", "tool": tool, "args": plain(args), "kwargs": plain(kwargs)})
            if answer.get("error") is not None:
                raise Error(answer["error"])
            return answer.get("result")

        call.__name__ = call.__qualname__ = tool
        return call

    def __repr__(self) -> str:
        return "<host: Assay's tools>"

    def __reduce__(self) -> str:
        return "host"


host = Host()
