"""Nonlinear least squares with 95% intervals, and warnings where the data do not determine the parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.optimize
import scipy.special
import scipy.stats
from numpy.typing import ArrayLike, NDArray


def dose_response(x: ArrayLike, bottom: float, top: float, log_ec50: float, hill: float) -> NDArray[np.float64]:
    """The four-parameter logistic. `x` is the dose itself, and `log_ec50` is in base 10."""
    with np.errstate(divide="ignore"):
        share = scipy.special.expit(hill * np.log(10) * (np.log10(np.asarray(x, dtype=float)) - log_ec50))
    return np.asarray(bottom + (top - bottom) * share)


def michaelis_menten(x: ArrayLike, vmax: float, km: float) -> NDArray[np.float64]:
    substrate = np.asarray(x, dtype=float)
    return np.asarray(vmax * substrate / (km + substrate))


def exponential_decay(x: ArrayLike, amplitude: float, rate: float, baseline: float) -> NDArray[np.float64]:
    """The half-life is log(2) / rate."""
    return np.asarray(amplitude * np.exp(-rate * np.asarray(x, dtype=float)) + baseline)


def fit_curve(
    model: Callable[..., ArrayLike],
    x: ArrayLike,
    y: ArrayLike,
    start: Mapping[str, float],
    sigma: ArrayLike = 1.0,
    absolute_sigma: bool = False,
) -> dict[str, Any]:
    """Fits the parameters named in `start`. Points with a missing value are dropped and counted."""
    points = np.array(np.broadcast_arrays(x, y, sigma), dtype=float)
    xs, ys, sigmas = points[:, ~np.isnan(points).any(axis=0)]
    names, n, k = list(start), len(xs), len(start)
    if n <= k:
        raise ValueError(f"{k} parameters need more than {n} points. Fix some of them, or use a simpler model.")

    # In units of the starting values, nanomolar constants and signals in millions are fitted equally well.
    scale = np.array([abs(value) or 1.0 for value in start.values()])

    def predict(at: ArrayLike, *scaled: float) -> NDArray[np.float64]:
        return np.asarray(model(at, **dict(zip(names, np.array(scaled) * scale))), dtype=float)

    first = np.array(list(start.values())) / scale
    best, covariance = scipy.optimize.curve_fit(predict, xs, ys, first, sigmas, absolute_sigma, maxfev=20_000)
    residuals = ys - predict(xs, *best)
    spread = np.sqrt(np.diag(covariance))
    estimate, se = best * scale, spread * scale
    reach = se * (scipy.stats.norm.ppf(0.975) if absolute_sigma else scipy.stats.t.ppf(0.975, n - k))

    warnings = []
    if not np.isfinite(covariance).all():
        warnings.append("The data do not determine the parameters. Try other starts, or fix a parameter.")
    elif spread.all():
        tied = np.argwhere(np.triu(np.abs(covariance / np.outer(spread, spread)) > 0.99, 1))
        warnings += [f"The data barely tell {names[i]} from {names[j]}: distrust their intervals." for i, j in tied]

    squares = float(np.sum((residuals / sigmas) ** 2))
    fitted = k if absolute_sigma else k + 1  # An unknown variance is a parameter too.
    misfit = squares if absolute_sigma else n * np.log(max(squares, np.finfo(float).tiny) / n)
    return {
        "parameters": pd.DataFrame(
            {"estimate": estimate, "se": se, "low": estimate - reach, "high": estimate + reach}, names
        ),
        "n": n,
        "dropped": points.shape[1] - n,
        "residuals": pd.Series(residuals, xs),
        "aicc": float(misfit + 2 * fitted * n / (n - fitted - 1)) if n > fitted + 1 else np.inf,
        "predict": lambda at: predict(at, *best),
        "warnings": warnings,
    }
