"""Whether a cell slows as its session grows."""

from __future__ import annotations

from collections.abc import Iterator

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
