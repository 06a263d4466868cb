"""How soon a long notebook file shows, beside JupyterLab in the same Chromium; and what saving and open tabs cost."""

from __future__ import annotations

import base64
import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from bench.lab import jupyterlab
from bench.product import Product
from bench.sampling import Figures, Row, Sampler, in_turns, scaled
from bench.screen import KEYS, PAINTED, TIME_KEYS
from harness.browser import BrowserWindow, Chromium
from harness.client import Json, app_environment
from harness.long_sessions import picture
from harness.window import Key

SHORT = 20
ROUNDS = 7
TABS = 10
SETTLE_S = 1.5  # Neither program's work on the last notebook should fall into the next measure.

# The first screen has a heading, printed text and a figure. It is there once all three are painted.
FIRST_SCREEN = f"""{PAINTED}
const [file, kind, pane, title] = arguments;
const all = (css) => [...document.querySelectorAll(`${{pane}} ${{css}}`)].filter((one) => one.offsetParent);
const isShown = () =>
  all("h1").some((one) => one.textContent.startsWith(title)) &&
  all("pre").some((one) => one.textContent.startsWith(`${{title}}: cell 1 done`)) &&
  all("img").some((one) => one.complete && one.naturalWidth > 100);
file.scrollIntoView({{ block: "nearest" }});
await painted();
if (isShown()) throw new Error(`${{title}} is on screen before the click`);
const {{ x, y }} = file.getBoundingClientRect();
const start = performance.now();
file.dispatchEvent(new MouseEvent(kind, {{ bubbles: true, detail: 1, clientX: x + 5, clientY: y + 5 }}));
do await new Promise(requestAnimationFrame); while (!isShown());
await new Promise((done) => setTimeout(done));
return (performance.now() - start) / 1000"""


def write_notebook(path: Path, cells: int) -> None:
    """Every tenth cell is Markdown, and every fifth has a figure. No two figures have the same bytes."""
    png = base64.b64decode(picture())

    def cell(number: int) -> Json:
        common: Json = {"id": f"cell-{number}", "metadata": {}}
        if number % 10 == 0:
            return common | {"cell_type": "markdown", "source": [f"# {path.stem}, part {number}\n", "Some *words*."]}
        label = f"{path.stem}: cell {number} done"
        outputs: list[Json] = [{"output_type": "stream", "name": "stdout", "text": [f"{label}\n"]}]
        if number % 5 == 2:
            figure = {"image/png": base64.b64encode(png + label.encode()).decode()}
            outputs.append({"output_type": "display_data", "data": figure, "metadata": {}})
        source = [f"total = sum(range({number}))\n", f"print({label!r})"]
        return common | {"cell_type": "code", "execution_count": number, "source": source, "outputs": outputs}

    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": [cell(n) for n in range(cells)], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook, indent=1, sort_keys=True) + "\n")


def show(window: BrowserWindow, name: str) -> float:
    file = window.find(f'.file[title="{name}.ipynb"]')
    return float(window.execute(FIRST_SCREEN, file, "click", ".panel:not([inert])", name))


def in_assay(window: BrowserWindow, tab: str, name: str) -> float:
    window.turn_to(tab)
    time.sleep(SETTLE_S)
    seconds = show(window, name)
    # The open session stays in the page even without its tab, so another one is opened.
    show(window, "other")
    window.close_tab(f"{name}.ipynb")
    return seconds


def in_jupyterlab(window: BrowserWindow, tab: str, name: str) -> float:
    """Its kernel is left running, so only the first round, which is dropped, pays for starting one."""
    window.turn_to(tab)
    file = window.find(".jp-DirListing-itemText", f"{name}.ipynb")
    time.sleep(SETTLE_S)
    seconds = float(window.execute(FIRST_SCREEN, file, "dblclick", ".jp-Notebook", name))
    window.find(".jp-Notebook-ExecutionIndicator[data-status=idle]")
    window.click(".lm-DockPanel-tabBar .lm-mod-current .lm-TabBar-tabCloseIcon")
    window.wait(lambda: not window.find_all(".jp-Notebook") or discard_changes(window), "the notebook to close")
    return seconds


def discard_changes(window: BrowserWindow) -> bool:
    """Starting a kernel changes a notebook's metadata in JupyterLab, which then asks whether to save it."""
    for button in window.find_all(".jp-Dialog-button", "Discard"):
        button.click()
    return False


def key_to_paint(window: BrowserWindow, saves: bool) -> float:
    """The mean over keys typed in a cell. With `saves`, each comes right after Ctrl+S."""

    def press(*chord: str) -> list[Json]:
        return [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in chord]

    editor = window.find(".entry .cm-content")
    window.execute(TIME_KEYS, editor)
    pause: Json = {"type": "pause", "duration": 250}
    steps = [*(press(Key.CONTROL, "s") if saves else []), *press("1"), pause] * KEYS
    window.act({"type": "key", "id": "keyboard", "actions": steps})
    window.wait(lambda: window.execute("return delays.length") >= KEYS, "every key to be painted")
    window.keys(Key.CONTROL, "s")
    window.find(".save-state[data-state=saved]")
    return float(statistics.mean(window.execute("return delays"))) / 1000


def count_kernels(window: BrowserWindow) -> int:
    ids = [session["session_id"] for session in window.call("list_sessions")["items"]]
    asked = itertools.product(ids, ("python", "r"))
    return sum(window.call("kernel_status", session_id=id, language=one)["state"] != "none" for id, one in asked)


def files(_product: Product) -> Iterator[Row]:
    long = scaled(1000)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        study, lab = root / "study", root / "lab"
        for folder in (study, lab, root / "home"):
            folder.mkdir()
        for number in range(TABS):
            write_notebook(study / f"long{number}.ipynb", long)
            write_notebook(study / f"short{number}.ipynb", SHORT)
        write_notebook(study / "other.ipynb", SHORT)
        write_notebook(lab / "long.ipynb", long)
        with (
            jupyterlab(lab, root / "jupyter") as address,
            closing(Chromium(root)) as browser,
            closing(BrowserWindow(browser, app_environment(root / "home"), root / "window.log")) as window,
        ):
            window.work_in(study)
            show(window, "other")
            ours = window.tab
            theirs = window.open_tab(address)
            yield from opening(window, ours, theirs, long)
            window.turn_to(ours)
            yield from working(window, long)


def opening(window: BrowserWindow, ours: str, theirs: str, long: int) -> Iterator[Row]:
    def sampler(stem: str, step: int) -> Sampler:
        """With a `step` of 1, each sample opens another copy."""
        numbers = itertools.count(0, step)
        return lambda: in_assay(window, ours, f"{stem}{next(numbers)}")

    for kind, step in (("for the first time", 1), ("again", 0)):
        peer = partial(in_jupyterlab, window, theirs, "long")
        medians = in_turns(ROUNDS, sampler("long", step), peer, sampler("short", step))
        assert medians.floor is not None
        measure = f"Opening a file of {long:,} cells {kind}"
        yield Row(measure, "JupyterLab", Figures(medians.ours, medians.peer), 0.33)
        yield Row(measure, f"{SHORT} cells", Figures(medians.ours, medians.floor), 1.5)


def working(window: BrowserWindow, long: int) -> Iterator[Row]:
    for number in range(TABS):
        show(window, f"long{number}")
    time.sleep(SETTLE_S)
    yield Row("Kernels started by opening notebooks", "open tabs", Figures(count_kernels(window), TABS), 0, "count")

    window.click(".entry-source")
    window.find(".entry .cm-content")
    window.keys(Key.CONTROL, Key.END)
    figures = in_turns(3, lambda: key_to_paint(window, saves=True), lambda: key_to_paint(window, saves=False))
    yield Row(f"From a key to its paint, while {long:,} cells are saved", "no saving", figures, 2.0)
