"""Steps that the tests of the notebook share."""

import json
from pathlib import Path

from harness.client import Json
from harness.window import Key, Window

CELLS = """return [...document.querySelectorAll(".panel:not([inert]) .entry")].map((one) =>
  (one.dataset.selected === "true" ? ">" : "") +
  one.querySelector(".code, .cm-content, .markdown, .hint").innerText.trim())"""
IN_VIEW = """const box = arguments[0].getBoundingClientRect();
const view = arguments[0].closest(".feed-viewport").getBoundingClientRect();
return box.top >= view.top - 1 && box.top < view.bottom"""


def code(source: str, *outputs: Json, **more: object) -> Json:
    count = 1 if outputs else None
    return {"cell_type": "code", "execution_count": count, "metadata": {}, "outputs": outputs, "source": source} | more


def note(source: str, **more: object) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": source} | more


def printed(text: str) -> Json:
    return {"output_type": "stream", "name": "stdout", "text": text}


def write_notebook(path: Path, *cells: Json | str, language: str = "python") -> None:
    """A text stands for a code cell. Each cell's id is its place, unless it has one."""
    whole = [{"id": f"c{n}"} | (code(cell) if isinstance(cell, str) else cell) for n, cell in enumerate(cells)]
    metadata = {
        "kernelspec": {"name": "ir" if language == "R" else "python3", "display_name": "", "language": language}
    }
    path.parent.mkdir(exist_ok=True)
    notebook = {"cells": whole, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook, indent=1, sort_keys=True) + "\n")


def run(window: Window, source: str) -> None:
    window.find(".prompt .cm-content").fill(source)
    window.keys(Key.SHIFT, Key.ENTER)


def choose(window: Window, source: str, action: str) -> None:
    """Chooses from the menu of the cell that has this text."""
    window.find(".entry", source).button("Cell actions").click()
    window.click(".menu-item", action)


def choose_for_all(window: Window, action: str) -> None:
    window.button("More notebook actions").click()
    window.click(".menu-item", action)


def select(window: Window, number: int) -> None:
    (mark,) = window.wait(
        lambda: [one for one in window.find_all(".entry-number", str(number)) if one.text == str(number)], "the number"
    )
    mark.click()
    window.find(f".entry[aria-label$=' {number}']:focus")


def type_in(window: Window, source: str, text: str) -> None:
    """Types at the end of the cell that has this source."""
    window.click(".entry-source", source)
    window.find(".entry .cm-focused")
    window.keys(Key.CONTROL, Key.END)
    window.write(text)


def expect(window: Window, *cells: str) -> None:
    """Waits for these sources. A selected cell is marked with `>`."""
    window.wait(lambda: tuple(window.execute(CELLS)) == cells, f"the cells {cells}")


def wait_in_view(window: Window, css: str, text: str = "") -> None:
    window.wait(lambda: any(window.execute(IN_VIEW, one) for one in window.find_all(css, text)), f"{text!r} in view")
