"""Stands in for Assay's `host` elsewhere. Files are really read and written; other calls repeat what was recorded."""

import builtins
import json
import pathlib
import sys
import typing


class _Host:
    Error = RuntimeError
    calls: list[dict[str, typing.Any]] = json.loads("RECORDED")

    def submit_output(self, *args: object, **kwargs: object) -> None:
        pass

    save_artifact = remember = submit_output

    def read_file(self, path: str, first_line: int = 1, max_lines: int = sys.maxsize) -> str:
        return "".join(pathlib.Path(path).read_text("utf-8").splitlines(keepends=True)[first_line - 1 :][:max_lines])

    def write_file(self, path: str, content: str) -> None:
        pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(path).write_bytes(content.encode())

    def edit_file(self, path: str, old: str, new: str) -> None:
        if old not in self.read_file(path):
            raise self.Error(f"The text to replace is not in {path}.")
        self.write_file(path, self.read_file(path).replace(old, new, 1))

    def __getattr__(self, tool: str) -> typing.Any:
        if tool.startswith("_"):
            raise AttributeError(tool)

        def repeat(*args: object, **kwargs: object) -> typing.Any:
            text = json.dumps([args, kwargs], default=lambda it: it.tolist() if hasattr(it, "tolist") else str(it))
            for call in self.calls:
                if call["tool"] == tool and [call["args"], call["kwargs"]] == json.loads(text):
                    self.calls.append(self.calls.pop(self.calls.index(call)))
                    print(f"host.{tool}: repeating what was recorded in Assay", file=sys.stderr)
                    if call["error"] is not None:
                        raise self.Error(call["error"])
                    return call["result"]
            raise self.Error(f"host.{tool} needs Assay: no result was recorded for these arguments.")

        return repeat


vars(builtins).setdefault("host", _Host())
