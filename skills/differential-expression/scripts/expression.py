"""Moderated t tests on normalised log counts, after Smyth (2004) and Anders and Huber (2010)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.optimize
import scipy.special
import scipy.stats
from numpy.typing import NDArray


def size_factors(counts: pd.DataFrame) -> pd.Series:
    """Each sample's median ratio to the genes' geometric means, which a few dominant genes cannot distort."""
    logs = np.log(counts[(counts > 0).all(axis=1)])
    if logs.empty:
        raise ValueError("No gene is counted in every sample. Drop empty samples, or sum single cells by donor.")
    return np.exp(logs.sub(logs.mean(axis=1), axis=0).median())


def differential_expression(
    counts: pd.DataFrame,
    samples: pd.DataFrame,
    factor: str,
    level: str,
    reference: str,
    adjust_for: Sequence[str] = (),
    min_count: float = 10,
) -> dict[str, Any]:
    """Tests `level` against `reference`. The index of `samples` names the columns of `counts`, in any order."""
    samples = samples[samples[factor].isin([level, reference])]
    design = _expression_design(samples, factor, level, reference, adjust_for)
    if absent := [name for name in samples.index if name not in counts.columns]:
        raise ValueError(f"The counts have no column for the samples {absent}. Make the names agree.")
    counts = counts[samples.index].astype(float)
    if not ((counts >= 0) & (counts % 1 == 0)).all(axis=None):
        raise ValueError("Give raw counts with no gaps, not TPM or logs. Round a quantifier's estimated counts.")

    factors = size_factors(counts)
    normalised = counts / factors
    # The filter ignores which sample is in which group, so it does not favour genes that differ.
    kept = (normalised >= min_count).sum(axis=1) >= samples[factor].value_counts().min()
    if kept.sum() < 50:
        raise ValueError(f"Only {kept.sum()} genes have enough counts, and sharing variances needs at least 50.")
    logs = np.log2(normalised[kept] + 0.5)
    mean = logs.mean(axis=1).to_numpy()

    df = design.shape[0] - design.shape[1]
    coefficients, squares = np.linalg.lstsq(design, logs.to_numpy().T, rcond=None)[:2]
    variance, prior_df = _moderate_variances(squares / df, df, mean)
    change, se = coefficients[1], np.sqrt(variance * np.linalg.inv(design.T @ design)[1, 1])
    t = scipy.stats.t(df + prior_df)
    p, reach = 2 * t.sf(np.abs(change / se)), t.ppf(0.975) * se
    genes = pd.DataFrame(
        {"log2_fold_change": change, "low": change - reach, "high": change + reach, "mean_log2": mean, "p": p},
        logs.index,
    )
    genes["fdr"] = scipy.stats.false_discovery_control(p)
    uneven = factors.max() > 3 * factors.min()
    return {
        "genes": genes.sort_values("p"),
        "filtered": int((~kept).sum()),
        "size_factors": factors,
        "log_counts": logs,
        "warnings": ["Depths are over threefold apart. Use DESeq2, edgeR or limma-voom."] if uneven else [],
    }


def _expression_design(
    samples: pd.DataFrame, factor: str, level: str, reference: str, adjust_for: Sequence[str]
) -> NDArray[np.float64]:
    for name in (level, reference):
        if (samples[factor] == name).sum() < 2:
            raise ValueError(f"Fewer than 2 samples have {factor} {name!r}. Without replicates there is no test.")
    if not samples.index.is_unique or samples[list(adjust_for)].isna().any(axis=None):
        raise ValueError("The sample sheet repeats a sample or lacks a covariate. Give each sample one full row.")
    covariates = [pd.get_dummies(samples[[name]], drop_first=True) for name in adjust_for]
    design = np.column_stack([np.ones(len(samples)), samples[factor] == level, *covariates]).astype(float)
    if np.linalg.matrix_rank(design) < design.shape[1] or design.shape[0] <= design.shape[1]:
        raise ValueError(f"{factor} and {list(adjust_for)} are confounded, or too many for these samples.")
    return design


def _moderate_variances(
    variance: NDArray[np.float64], df: int, mean: NDArray[np.float64]
) -> tuple[NDArray[np.float64], float]:
    """Fits a scaled F distribution by the moments of the log variances. Gives the posterior and the prior's df."""
    digamma, polygamma = scipy.special.digamma, scipy.special.polygamma
    logs = np.log(np.maximum(variance, 1e-5 * np.median(variance))) - digamma(df / 2) + np.log(df / 2)
    trend = np.polynomial.Polynomial.fit(mean, logs, 3)(mean)
    excess = np.sum((logs - trend) ** 2) / (len(logs) - 4) - polygamma(1, df / 2)
    half = df * len(logs) / 2  # The prior cannot know more than all the genes together.
    if excess > polygamma(1, half):
        half = scipy.optimize.brentq(lambda value: polygamma(1, value) - excess, 1e-3, half)
    prior = np.exp(trend + digamma(half) - np.log(half))
    return (2 * half * prior + df * variance) / (2 * half + df), float(2 * half)
