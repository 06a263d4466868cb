"""Whether the window keeps up with typing while a cell floods, and rests when nothing happens."""

from __future__ import annotations

import time
from collections.abc import Iterator

from bench.product import Product
from bench.sampling import Figures, Row, in_turns
from bench.screen import run_cell, screen
from harness.window import Window

SETTLE_S = 5
IDLE_S = 20


def typing(_product: Product) -> Iterator[Row]:
    with screen() as at, at.window() as window:

        def flooded() -> float:
            run_cell(window, "import itertools\nfor n in itertools.count(): print('line', n)")
            window.find(".entry[data-activity=running] .stream")
            delay = at.key_to_paint(window)
            window.button("Interrupt").click()
            window.gone(".entry[data-activity=running]")
            return delay

        figures = in_turns(3, flooded, lambda: at.key_to_paint(window))
    yield Row("From a key to its paint, while a cell floods", "no cell running", figures, 2.0)


def processor_seconds(window: Window) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in window.driver.descendants())


def idle(_product: Product) -> Iterator[Row]:
    with screen() as at, at.window() as window:
        run_cell(window, "6 * 7")
        window.find(".entry[data-status=ok]")
        time.sleep(SETTLE_S)
        before, start = processor_seconds(window), time.perf_counter()
        time.sleep(IDLE_S)
        figures = Figures(processor_seconds(window) - before, time.perf_counter() - start)
    yield Row("Processor time of the idle app and its kernel", "the time that passed", figures, 0.005)
