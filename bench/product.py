"""Assay as the benchmark drives it: `assay serve`, with an empty home."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.client import App, Session


@contextmanager
def serving() -> Iterator[App]:
    with tempfile.TemporaryDirectory() as home:
        app = App(Path(home))
        try:
            yield app
        finally:
            app.discard()


@dataclass
class Product:
    app: App
    sandboxes: set[str]  # Those that the measured kernels ran in.

    def note_sandbox(self, session: Session, language: str) -> None:
        self.sandboxes.add(session.call("kernel_status", language=language).get("sandbox") or "none")

    @contextmanager
    def kernel(self, language: str = "python", workspace: str | None = None) -> Iterator[Session]:
        """A new session whose kernel has run one cell."""
        session = self.app.create(workspace=workspace)
        session.prints("x = 1", language)
        self.note_sandbox(session, language)
        yield session
        session.call("stop_kernel", language=language)
