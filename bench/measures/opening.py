"""Whether a long session opens as soon as a short one, and keeps the page as small."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bench.product import Product
from bench.sampling import Figures, Row, in_turns, scaled
from bench.screen import PAINTED, screen
from harness.long_sessions import ask_for_cells, code_of, open_session, walk_to_top, with_picture
from harness.window import Window

SHORT = 20
MOST_ELEMENTS = 3000

OPEN = f"""{PAINTED}
const [name, panes, text] = arguments;
const rows = (pane) => [...document.querySelectorAll(`${{pane}} .feed-row`)];
const shown = (pane) => rows(pane).some((one) => one.textContent.includes(text));
await painted();
const start = performance.now();
document.querySelector(`.session-title[title="${{name}}"]`).click();
do await new Promise(requestAnimationFrame); while (!panes.every(shown));
await new Promise((done) => setTimeout(done));
return (performance.now() - start) / 1000"""


def opening(window: Window, name: str, cells: int, panes: list[str]) -> float:
    open_session(window, "Empty")
    window.find(".notebook-empty")
    return float(window.execute(OPEN, name, panes, f"range({cells - 1})"))


def most_elements(window: Window, name: str, cells: int, panes: list[str]) -> float:
    opening(window, name, cells, panes)
    return max(walk_to_top(window, pane, "range(0)")["elements"] for pane in panes)


def long_sessions(product: Product) -> Iterator[Row]:
    long = scaled(2000)
    # For each kind of session, the cells in a turn.
    kinds = {"the user's": None, "in turns of 4": 4, f"in turns of {long // 4}": long // 4}
    with screen() as at:
        with at.preparing() as app:
            app.create().call("rename_session", name="Empty")
            for kind, per_turn in kinds.items():
                for cells in (SHORT, long):
                    session = with_picture(app, f"{cells} {kind}")
                    for first in range(0, cells, per_turn or 1):
                        if per_turn:
                            ask_for_cells(session, at.model, range(first, min(first + per_turn, cells)))
                        else:
                            session.prints(code_of(first))
                    product.note_sandbox(session, "python")
        with at.window() as window:
            for kind, per_turn in kinds.items():
                panes = [".notebook", ".conversation"] if per_turn else [".notebook"]
                both = [(window, f"{cells} {kind}", cells, panes) for cells in (long, SHORT)]
                figures = in_turns(15, *(partial(opening, *one) for one in both))
                yield Row(f"Opening {long:,} cells, {kind}", f"{SHORT} cells", figures, 1.5)
                figures = Figures(*(most_elements(*one) for one in both))
                target = (MOST_ELEMENTS - 1) / figures.peer
                yield Row("Elements while scrolling through them", f"{SHORT} cells", figures, target, "count")
