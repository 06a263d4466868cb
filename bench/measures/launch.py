"""How soon the window can be used, beside JupyterLab's server with no browser."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.lab import jupyterlab
from bench.product import Product
from bench.sampling import Row, in_turns
from bench.screen import PAINTED, Screen, screen
from harness.client import PATIENCE_S
from harness.desktop_window import BINARY, start_app
from harness.long_sessions import ask_for_cells, with_picture
from harness.webdriver import DriverError
from harness.window import show_every_notebook

USABLE = f"""{PAINTED}
const parts = [".composer textarea", ".prompt .cm-content", ".turn .agent-cell", ".entry .stream"];
return (async () => {{
  while (!parts.every((part) => document.querySelector(part))) await painted();
  return Date.now() / 1000;
}})()"""


def assay(at: Screen) -> float:
    # The driver's own start is not the app's, so a script notes when the app is started.
    script, stamp = at.folder / "launch", at.folder / "launched"
    script.write_text(f'#!/bin/sh\ndate +%s.%N >{shlex.quote(str(stamp))}\nexec {shlex.quote(BINARY)} "$@"\n')
    script.chmod(0o755)
    with closing(start_app(str(script), at.environment, at.folder / "window.log")) as driver:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                usable = driver.command("POST", "/execute/sync", {"script": USABLE, "args": []})
                return float(usable) - float(stamp.read_text())
            except DriverError:  # The script went to the blank page that comes first.
                if time.monotonic() > deadline:
                    raise


def jupyterlab_server(folder: Path) -> float:
    start = time.perf_counter()
    with jupyterlab(folder, folder / "jupyter"):
        return time.perf_counter() - start


def to_usable(_product: Product) -> Iterator[Row]:
    with screen() as at:
        with at.preparing() as app:
            ask_for_cells(with_picture(app, "Work"), at.model, range(10))
        show_every_notebook(at.folder / "home")
        figures = in_turns(7, lambda: assay(at), lambda: jupyterlab_server(at.folder))
    yield Row("From launch to a usable window", "JupyterLab's server", figures, 0.4)
