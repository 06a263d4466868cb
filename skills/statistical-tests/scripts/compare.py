"""Two-sided comparisons of groups, each with an effect and its 95% interval."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from numpy.typing import ArrayLike
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway


def compare_two(a: ArrayLike, b: ArrayLike, paired: bool = False) -> dict[str, Any]:
    """The mean of `a` minus that of `b`. Missing values, or pairs with one, are dropped and counted."""
    x, y = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if paired and x.shape != y.shape:
        raise ValueError(f"Paired samples need equal lengths, and these have {x.size} and {y.size}. Align them by ID.")
    keep_x, keep_y = ~np.isnan(x), ~np.isnan(y)
    if paired:
        keep_x = keep_y = keep_x & keep_y
    x, y = x[keep_x], y[keep_y]
    if min(x.size, y.size) < 2:
        raise ValueError(f"A test needs at least 2 values in each group, and these have {x.size} and {y.size}.")
    result = scipy.stats.ttest_rel(x, y) if paired else scipy.stats.ttest_ind(x, y, equal_var=False)
    low, high = result.confidence_interval()
    return {
        "test": "paired t" if paired else "Welch's t",
        "n": (x.size, y.size),
        "dropped": (keep_x.size - x.size, keep_y.size - y.size),
        "difference": float(x.mean() - y.mean()),
        "low": float(low),
        "high": float(high),
        "t": float(result.statistic),
        "df": float(result.df),
        "p": float(result.pvalue),
    }


def compare_many(groups: Mapping[str, ArrayLike]) -> dict[str, Any]:
    """Welch's ANOVA and every pair. The pairs' p-values are corrected; their intervals are not."""
    if len(groups) < 2:
        raise ValueError("A comparison needs at least 2 groups.")
    pairs = pd.DataFrame(
        {"a": a, "b": b, **compare_two(groups[a], groups[b])} for a, b in itertools.combinations(groups, 2)
    )
    pairs["p_holm"] = multipletests(pairs["p"], method="holm")[1]
    samples = [np.asarray(values, dtype=float) for values in groups.values()]
    overall = anova_oneway([values[~np.isnan(values)] for values in samples], use_var="unequal")
    return {
        "F": float(overall.statistic),
        "df": tuple(map(float, overall.df)),
        "p": float(overall.pvalue),
        "pairs": pairs,
    }


def compare_counts(table: ArrayLike) -> dict[str, Any]:
    """Association in a table of counts. For 2 x 2, the odds of the first column in the first row over the second."""
    given = np.asarray(table, dtype=float)
    if given.ndim != 2 or not np.all((given >= 0) & (given == np.round(given))):
        raise ValueError("Give a two-way table of counts, not percentages or means.")
    counts = given.astype(int)
    if counts.shape == (2, 2):
        odds = scipy.stats.contingency.odds_ratio(counts)
        low, high = odds.confidence_interval()
        return {
            "test": "Fisher's exact",
            "odds_ratio": float(odds.statistic),
            "low": float(low),
            "high": float(high),
            "p": float(scipy.stats.fisher_exact(counts).pvalue),
        }
    chi2, p, df, expected = scipy.stats.chi2_contingency(counts)
    sparse = expected.min() < 1 or (expected < 5).mean() > 0.2
    return {
        "test": "Pearson's chi-squared",
        "chi2": float(chi2),
        "df": int(df),
        "cramers_v": float(scipy.stats.contingency.association(counts)),
        "p": float(p),
        "warnings": ["Expected counts are small, so p is unreliable. Use an exact test."] if sparse else [],
    }
