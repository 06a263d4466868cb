"""Numbers and tables as a report gives them."""

from __future__ import annotations

import importlib.metadata
import math
import platform
import re

import pandas as pd


def format_estimate(estimate: float, low: float, high: float, unit: str = "", level: float = 95) -> str:
    """Rounds all three to the second significant digit of the interval's half-width."""
    if not (math.isfinite(high - low) and low <= estimate <= high and low < high):
        raise ValueError(f"{low} to {high} is not a finite interval around {estimate}. Give estimate, low, high.")
    places = 1 - math.floor(math.log10((high - low) / 2))

    def rounded(value: float) -> str:
        return f"{round(value, places) + 0.0:.{max(places, 0)}f}"  # Adding zero removes the sign of -0.0.

    return f"{rounded(estimate)} {unit}".rstrip() + f" ({level:g}% CI {rounded(low)} to {rounded(high)})"


def format_p(p: float) -> str:
    """Two significant digits, or more where rounding would land on 0.05 or 1. Never zero."""
    if not 0 <= p <= 1:
        raise ValueError(f"{p} is not a p-value.")
    if p < 0.001:
        return "p < 0.001"
    digits = 2
    while (shown := float(f"{p:.{digits}g}")) in (0.05, 1) and shown != p:
        digits += 1
    return f"p = {p:#.{digits}g}"


def markdown_table(table: pd.DataFrame, digits: int = 3) -> str:
    """The columns, without the index. Fractions keep `digits` significant digits, and text stays text."""

    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, float):
            return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:#.{digits}g}"
        return re.sub(r"([\\|*_`<\[$~&])", r"\\\1", " ".join(str(value).split()))

    rule = ["--:" if pd.api.types.is_numeric_dtype(kind) else "---" for kind in table.dtypes]
    rows = [list(map(cell, table.columns)), rule, *(list(map(cell, row)) for row in table.itertuples(index=False))]
    return "".join(f"\n| {' | '.join(row)} |" for row in rows)


def software_versions(*packages: str) -> str:
    """Takes the names under which packages are installed, such as scikit-learn."""
    versions = [f"{name} {importlib.metadata.version(name)}" for name in packages]
    return ", ".join([f"Python {platform.python_version()}", *versions]) + "."
