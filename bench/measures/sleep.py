"""What it costs to keep 400 MB of variables."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator

from bench.product import Product
from bench.sampling import Row, in_turns, seconds, timed

MAKE = "import numpy, pandas\ndata = pandas.DataFrame(numpy.random.default_rng().random((5_000_000, 10)))"
DUMP = f"""import os, pickle, time
{MAKE}
start = time.perf_counter()
with open('data.pickle', 'wb') as file:
    pickle.dump(data, file, 5)
    file.flush()
    os.fsync(file.fileno())
print(time.perf_counter() - start)"""
LOAD = "import pickle; pickle.load(open('data.pickle', 'rb'))"


def by_hand() -> float:
    with tempfile.TemporaryDirectory() as folder:
        dumping = float(subprocess.check_output([sys.executable, "-c", DUMP], cwd=folder))
        return dumping + seconds(lambda: subprocess.check_call([sys.executable, "-c", LOAD], cwd=folder))


def large_variables(product: Product) -> Iterator[Row]:
    with product.kernel() as full, product.kernel() as empty:

        def sleep_and_wake() -> float:
            full.prints(MAKE)  # New numbers each time, so that no chunk is on disk already.
            return seconds(lambda: (full.call("sleep_kernel"), full.prints("assert len(data) == 5_000_000")))

        yield Row("Sleep and wake 400 MB", "pickle by hand", in_turns(3, sleep_and_wake, by_hand), 1.5)
        figures = in_turns(200, timed(lambda: full.prints("x = 1")), timed(lambda: empty.prints("x = 1")))
    yield Row("A cell beside 400 MB of variables", "no variables", figures, 1.3)
