"""The window beside data far larger than itself. These run only when named."""

from __future__ import annotations

from collections.abc import Iterator

from bench.measures.tables import MB, write
from bench.product import Product
from bench.sampling import Figures, Row, scaled
from bench.screen import own_memory, run_cell, screen

PATIENCE_S = 3600


def with_table(size: int) -> tuple[float, float]:
    """The delay of a key while the rows are being counted, and the memory once they are."""
    with screen() as at:
        with at.preparing() as app:
            rows = write(app.create().workspace / "large.csv", size)
        with at.window() as window:
            window.click('.files .file[title="large.csv"]')
            window.find(".viewer", "S0000001")
            delay = at.key_to_paint(window)
            count = window.execute("return arguments[0].toLocaleString()", rows)
            window.wait(lambda: window.find_all(".grid footer", f"{count} rows"), "the count of rows", PATIENCE_S)
            return delay, own_memory(window)


def with_kernel(size: int) -> tuple[float, float]:
    """The delay of a key, and the memory, once the kernel has filled an array and the window has listed it."""
    with screen() as at, at.window() as window:
        run_cell(window, f"import numpy\nheld = numpy.random.default_rng().random({size // 8})")
        window.wait(lambda: window.find_all(".entry[data-status=ok]"), "the array", PATIENCE_S)
        window.show("Variables")
        window.find(".panel", "held")
        return at.key_to_paint(window), own_memory(window)


def rows_for(what: str, peer: str, large: tuple[float, float], small: tuple[float, float]) -> Iterator[Row]:
    yield Row(f"From a key to its paint, with {what}", peer, Figures(large[0], small[0]), 2.0)
    yield Row(f"The app's memory with {what}", peer, Figures(large[1], small[1]), 1.2, "memory")


def table(_product: Product) -> Iterator[Row]:
    size, small = scaled(10_000) * MB, max(scaled(70), 1) * MB
    yield from rows_for(f"a {size / 1e9:g} GB table", f"a {small // MB} MB table", with_table(size), with_table(small))


def kernel(_product: Product) -> Iterator[Row]:
    size = scaled(8000) * MB
    yield from rows_for(f"a kernel holding {size / 1e9:g} GB", "1 MB", with_kernel(size), with_kernel(MB))
