"""Sessions of many cells, and a walk through their panes, for the window's tests and the benchmark."""

from __future__ import annotations

import base64
import json
import struct
import zlib
from pathlib import Path
from random import Random

from harness.client import App, Json, Session
from harness.fakes import Model, fence, text_of
from harness.window import Window

FIGURE_EVERY = 10

# Goes up a pane a screen at a time. A row that was on screen before a step must then be lower by exactly that step.
WALK = """const [pane, seconds] = arguments;
const view = document.querySelector(`${pane} .feed-viewport`);
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const [until, found] = [performance.now() + 1000 * seconds, { elements: 0, slip: 0 }];
while (view.scrollTop > 0 && performance.now() < until) {
  const edge = view.getBoundingClientRect().top;
  const row = [...view.querySelectorAll(".feed-row")].find((one) => one.getBoundingClientRect().bottom > edge);
  const [top, step] = [row.getBoundingClientRect().top, Math.min(view.scrollTop, view.clientHeight - 50)];
  view.scrollTop -= step;
  await frame();
  found.slip = Math.max(found.slip, Math.abs(row.getBoundingClientRect().top - top - step));
  found.elements = Math.max(found.elements, document.querySelectorAll("*").length);
}
return found"""


def picture() -> str:
    """A PNG of about a plot's size and weight, in Base64."""
    width, height, chance = 480, 320, Random(1)
    rows = b"".join(b"\0" + chance.randbytes(60) + b"\xee" * (width - 60) for _ in range(height))

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    parts = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))).decode()


def code_of(number: int) -> str:
    shown = "display({'image/png': picture}, raw=True)\n" if number % FIGURE_EVERY == FIGURE_EVERY - 1 else ""
    return f"total = sum(range({number}))\n{shown}print('cell', {number}, 'done')"


def imported(app: App, path: Path, cells: list[tuple[str, list[Json]]]) -> Session:
    """A session from a notebook file that has these sources and outputs."""
    blank: Json = {"cell_type": "code", "metadata": {}, "execution_count": 1}
    written = [blank | {"source": source, "outputs": outputs} for source, outputs in cells]
    path.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": written}))
    return Session(app, app.call("import_notebook", path=str(path)))


def with_picture(app: App, name: str) -> Session:
    session = app.create()
    session.call("rename_session", name=name)
    session.put({"picture.txt": picture()})
    session.prints("from IPython.display import display\npicture = open('picture.txt').read()")
    return session


def ask_for_cells(session: Session, model: Model, numbers: range) -> Json:
    """One turn, in which the agent runs a cell for each number."""
    replies = iter([*(fence(code_of(number)) for number in numbers), "That is all."])
    model.says(
        lambda request: "So far, sums." if "Summarise this" in text_of(request["messages"][0]) else next(replies)
    )
    turn = session.ask(f"Work from cell {numbers.start}.", max_turns=len(numbers) + 1)
    assert turn["status"] == "completed", turn["error"]
    model.requests.clear()
    return turn


def open_session(window: Window, name: str) -> None:
    window.click(f'.session-title[title="{name}"]')


def walk_to_top(window: Window, pane: str, first_text: str) -> dict[str, float]:
    """Gives the most `elements` that the page had on the way, and the largest `slip` of the view in pixels."""
    worst = {"elements": 0.0, "slip": 0.0}

    def arrived() -> bool:
        for name, value in window.execute(WALK, pane, 10).items():
            worst[name] = max(worst[name], value)
        return bool(window.find_all(f"{pane} .feed-row", first_text))

    window.wait(arrived, f"the top of {pane}", 900)
    return worst
