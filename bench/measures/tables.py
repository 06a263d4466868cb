"""How soon a large table shows, and whether its size costs memory."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import psutil

from bench.product import Product, serving
from bench.sampling import Figures, Row, in_turns, seconds, timed
from harness.client import Session, until

MB = 1_000_000
BLOCK_ROWS = 20_000


def write(path: Path, size: int) -> int:
    """Gives the number of rows."""
    chance = random.Random(1)
    block = "".join(
        f"S{n:07},{chance.choice(['control', 'treated'])},2024-03-{chance.randint(1, 28):02},"
        f"{chance.randint(0, 99_999)},{chance.gauss(0, 1):.5f},{chance.random():.6f}\n"
        for n in range(BLOCK_ROWS)
    ).encode()
    with path.open("wb") as file:
        file.write(b"sample,group,day,count,score,p\n")
        blocks = math.ceil(size / len(block))
        for _ in range(blocks):
            file.write(block)
    return blocks * BLOCK_ROWS


def open_table(session: Session, path: str) -> float:
    """The time to the first page. It then waits for the count, which would otherwise slow the peer."""
    before = len(session.events("table_counted"))
    took = seconds(lambda: session.call("preview_table", path=path, limit=100)["rows"][99])
    until(lambda: len(session.events("table_counted")) > before, "the count", 600)
    return took


def memory_after(size: int) -> float:
    with serving() as app:
        session = app.create()
        write(session.workspace / "large.csv", size)
        open_table(session, "large.csv")
        return float(psutil.Process(app.process.pid).memory_info().rss)


def first_page(product: Product) -> Iterator[Row]:
    session = product.app.create()
    path = session.workspace / "large.csv"
    write(path, 190 * MB)

    def unseen() -> float:
        path.touch()  # A changed file is read anew.
        return open_table(session, path.name)

    figures = in_turns(3, unseen, timed(lambda: pd.read_csv(path)))
    yield Row("First page of a 190 MB table", "pandas.read_csv", figures, 0.05)
    figures = Figures(memory_after(190 * MB), memory_after(70 * MB))
    yield Row("Memory with a 190 MB table counted", "a 70 MB table", figures, 1.2, "memory")
