"""Whether a cell slows as its session or its workspace grows."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.peers import bare
from bench.product import Product
from bench.sampling import Row, in_turns, timed

CODE = "x = 1"


def many_cells(product: Product) -> Iterator[Row]:
    with product.kernel() as old, product.kernel() as new, bare("python") as floor:
        for _ in range(2000):
            old.prints(CODE)
        figures = in_turns(
            200, timed(lambda: old.prints(CODE)), timed(lambda: new.prints(CODE)), timed(lambda: floor.run(CODE))
        )
    yield Row("A cell after 2,000 cells", "new session", figures, 1.3)


def many_files(product: Product) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(10_000):
            file = Path(folder, str(number % 100), f"{number}.txt")
            file.parent.mkdir(exist_ok=True)
            file.write_text(str(number))
        with product.kernel(workspace=folder) as crowded, product.kernel() as empty, bare("python") as floor:
            figures = in_turns(
                200,
                timed(lambda: crowded.prints(CODE)),
                timed(lambda: empty.prints(CODE)),
                timed(lambda: floor.run(CODE)),
            )
    yield Row("A cell among 10,000 files", "empty workspace", figures, 1.5)
