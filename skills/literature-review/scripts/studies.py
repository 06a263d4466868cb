"""Merges the records of searches, and pools effects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from numpy.typing import ArrayLike


def unique_works(works: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One row for each DOI. Works that only share a title are kept, and marked in `same_title`."""
    unique: dict[object, dict[str, Any]] = {}
    for index, work in enumerate(works):
        doi = re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", (work.get("doi") or "").strip().lower())
        unique.setdefault(doi or index, {**work, "doi": doi})
    titles = [re.sub(r"\W+", "", (work.get("title") or "").casefold()) for work in unique.values()]
    table = pd.DataFrame(list(unique.values())).convert_dtypes()
    return table.assign(same_title=[bool(title) and titles.count(title) > 1 for title in titles])


def pool_effects(effects: ArrayLike, standard_errors: ArrayLike) -> dict[str, float]:
    """Random effects by DerSimonian and Laird, with a Hartung-Knapp 95% interval that never narrows the error."""
    y, se = np.asarray(effects, dtype=float), np.asarray(standard_errors, dtype=float)
    if y.size < 2 or y.shape != se.shape or not np.isfinite(y + se).all() or (se <= 0).any():
        raise ValueError("Give at least 2 effects, each with a positive standard error.")
    fixed, df = se**-2, y.size - 1
    q = np.sum(fixed * (y - np.average(y, weights=fixed)) ** 2)
    tau2 = max(0.0, (q - df) / (fixed.sum() - np.sum(fixed**2) / fixed.sum()))
    weights = 1 / (se**2 + tau2)
    pooled = np.average(y, weights=weights)
    inflation = max(1.0, np.sum(weights * (y - pooled) ** 2) / df)
    reach = scipy.stats.t.ppf(0.975, df) * np.sqrt(inflation / weights.sum())
    return {
        "studies": y.size,
        "effect": float(pooled),
        "low": float(pooled - reach),
        "high": float(pooled + reach),
        "tau2": float(tau2),
        "i2": float((q - df) / q) if q > df else 0.0,
    }
