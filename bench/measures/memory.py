"""The resident memory of an idle Python kernel, with every process that it needs."""

from __future__ import annotations

import time
from collections.abc import Iterator

import psutil

from bench.peers import bare, jupyter
from bench.product import Product
from bench.sampling import Row, in_turns

SETTLE_S = 5  # For work that is done once, in the background, to end.


def tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def resident(processes: list[psutil.Process]) -> float:
    assert processes, "there is no kernel to measure"
    return float(sum(process.memory_info().rss for process in processes))


def idle(product: Product) -> Iterator[Row]:
    with product.kernel(), jupyter("python") as peer, bare("python") as floor:
        peer.run("x = 1")
        floor.run("x = 1")
        time.sleep(SETTLE_S)
        figures = in_turns(
            3,
            lambda: resident(product.app.sidecars()),
            lambda: resident(tree(peer.pid)),
            lambda: resident(tree(floor.pid)),
        )
    yield Row("Idle Python kernel's memory", "ipykernel", figures, 0.4, "memory")
