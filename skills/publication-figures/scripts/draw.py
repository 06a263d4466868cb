"""Matplotlib figures at their printed size."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.stats
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

OKABE_ITO = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000"]


def publication_style(font_pt: float = 8) -> AbstractContextManager[None]:
    """For a `with` block, so that the user's other plots keep their style."""
    return plt.rc_context(
        {
            "font.size": font_pt,
            "axes.prop_cycle": cycler(color=OKABE_ITO),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "lines.linewidth": 1,
            "lines.markersize": 3,
            "legend.frameon": False,
        }
    )


def new_figure(width_mm: float = 89, height_mm: float = 65, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
    """As `plt.subplots`. Several panels are lettered."""
    figure, axes = plt.subplots(rows, columns, figsize=(width_mm / 25.4, height_mm / 25.4), layout="constrained")
    if len(figure.axes) > 1:
        for index, axis in enumerate(figure.axes):
            axis.set_title(chr(ord("a") + index), loc="left", fontweight="bold")
    return figure, axes


def plot_groups(axis: Axes, table: pd.DataFrame, group: str, value: str) -> pd.DataFrame:
    """Points, means and 95% t intervals, in the order of appearance. Returns the numbers for the caption."""
    jitter = np.random.default_rng(0)
    rows = {}
    for place, (name, column) in enumerate(table.groupby(group, sort=False, observed=True)[value]):
        values = column.dropna()
        mean, reach = values.mean(), scipy.stats.t.ppf(0.975, len(values) - 1) * values.sem()
        axis.scatter(place + jitter.uniform(-0.12, 0.12, len(values)), values, color=f"C{place}", alpha=0.7)
        axis.errorbar(place + 0.25, mean, reach, fmt="o", color="black", capsize=2)
        rows[name] = {"n": len(values), "mean": mean, "low": mean - reach, "high": mean + reach}
    axis.set_xticks(range(len(rows)), [str(name) for name in rows])
    axis.set(xlim=(-0.5, len(rows) - 0.4), ylabel=value)
    return pd.DataFrame.from_dict(rows, orient="index")


def save_figure(figure: Figure, stem: str, dpi: int = 600) -> list[str]:
    """Writes STEM.pdf and STEM.png at the figure's own size."""
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    paths = [f"{stem}.pdf", f"{stem}.png"]
    # Many journals refuse the Type 3 fonts that matplotlib embeds by default.
    with plt.rc_context({"pdf.fonttype": 42, "savefig.bbox": "standard"}):
        for path in paths:
            figure.savefig(path, dpi=dpi)
    return paths
