"""The figures as Markdown, ready for docs/performance.md."""

from __future__ import annotations

import platform
from importlib.metadata import version
from pathlib import Path

import psutil

from bench.sampling import Row

HEADER = """\
| Measure | Assay | Peer | Bare interpreter | Ratio to peer | The floor's ratio | Target |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |"""


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or platform.machine())


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{processor()}, {psutil.cpu_count()} logical cores, {memory:.0f} GiB, {platform.system()}; "
        f"Python {platform.python_version()}, ipykernel {version('ipykernel')}."
    )


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "count":
        return f"{value:,.0f}"
    if unit == "memory":
        return f"{value / 2**20:.1f} MiB"
    return f"{value:.2f} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def line(row: Row) -> str:
    ours, peer, floor = (amount(value, row.unit) for value in (row.figures.ours, row.figures.peer, row.figures.floor))
    ratio = f"{row.ratio:.3f}" if row.met else f"**{row.ratio:.3f}, missed**"
    least = "" if row.figures.floor is None else f"{row.figures.floor / row.figures.peer:.3f}"
    return f"| {row.measure} | {ours} | {peer} ({row.peer}) | {floor} | {ratio} | {least} | {row.target:.3g} |"


def verdict(rows: list[Row]) -> str:
    missed = [row.measure for row in rows if not row.met]
    return f"Missed: {'; '.join(missed)}." if missed else "Every target is met."
