"""A cell that prints as fast as it can."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator

from bench.product import Product
from bench.sampling import Row, in_turns, timed

CODE = "for i in range(200_000): print(i, flush=True)"
LAST_LINE = "199999"


def flushed_lines(product: Product) -> Iterator[Row]:
    with product.kernel() as session:

        def ours() -> None:
            printed = session.prints(CODE)
            assert printed.endswith(LAST_LINE), "the end of the output was lost"

        figures = in_turns(5, timed(ours), timed(lambda: subprocess.check_output([sys.executable, "-c", CODE])))
    yield Row("200,000 flushed lines", "bare Python to a pipe", figures, 1.5)
