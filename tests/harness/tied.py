"""Writes notebook files, and drives the sessions that are tied to them."""

from __future__ import annotations

import difflib
from pathlib import Path
from typing import Any

import nbformat
from nbformat import v4

from .client import App, Json, Session, until


def write_notebook(path: Path, *cells: Any, ids: bool = True, **metadata: Any) -> Path:
    """A cell may be given as its code. Its id is the first word of that, so an edited cell keeps it."""
    made = [v4.new_code_cell(cell, id=cell.split()[0]) if isinstance(cell, str) else cell for cell in cells]
    notebook = v4.new_notebook(cells=made, metadata=metadata)
    if not ids:
        notebook.nbformat_minor = 4
        for cell in notebook.cells:
            del cell["id"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", "utf-8")
    return path


def read_notebook(path: Path) -> Any:
    notebook = nbformat.reads(path.read_text("utf-8"), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    return notebook


def sources(path: Path) -> list[str]:
    return [cell.source for cell in read_notebook(path).cells]


def changed_lines(old: bytes, new: bytes) -> list[str]:
    lines = difflib.unified_diff(*(text.decode().splitlines(keepends=True) for text in (old, new)), n=0)
    return [line[0] + line[1:].strip() for line in list(lines)[2:] if line[0] in "+-"]


def without_autosave(app: App) -> App:
    app.call("update_settings", autosave=False)
    return app


class Tied(Session):
    def __init__(self, app: App, path: Path, **params: Any) -> None:
        super().__init__(app, app.call("open_notebook", path=str(path), **params))
        self.path = path

    def codes(self) -> list[str]:
        return [entry["cell"]["code"] for entry in self.every("list_notebook")]

    def entry(self, text: str) -> Json:
        (entry,) = [entry for entry in self.every("list_notebook") if text in entry["cell"]["code"]]
        return entry

    def on(self, text: str, method: str, /, **params: Any) -> Json:
        """Calls a command on the one entry that has this text."""
        return self.call(method, entry_id=self.entry(text)["entry_id"], **params)

    def edit(self, old: str, new: str) -> None:
        self.on(old, "edit_cell", code=self.entry(old)["cell"]["code"].replace(old, new))

    def save(self) -> bytes:
        self.call("save_notebook")
        return self.path.read_bytes()

    def file(self) -> Json:
        return self.call("get_notebook_file")

    def hears(self, state: str) -> None:
        """Waits for the event, without any call that would make the app look at the file."""
        states = lambda: [event["file"]["state"] for event in self.events("notebook_file_changed")]  # noqa: E731
        until(lambda: states()[-1:] == [state], f"the file to be {state}")
