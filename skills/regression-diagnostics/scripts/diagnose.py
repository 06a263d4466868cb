"""Checks and plots for a statsmodels OLS fit."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.stats
from matplotlib.figure import Figure
from statsmodels.regression.linear_model import OLS, RegressionResults
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson


def diagnose_ols(fit: RegressionResults) -> dict[str, Any]:
    """Coefficients with HC3 intervals, tests of form and variance, inflation factors and influential rows."""
    x, y, names = fit.model.exog, fit.model.endog, fit.model.exog_names
    if not isinstance(fit.model, OLS) or not fit.model.k_constant:
        raise ValueError("These checks are for OLS with an intercept. Fit with smf.ols, or use sm.add_constant.")
    if np.linalg.matrix_rank(x) < x.shape[1]:
        raise ValueError("A predictor is an exact combination of others, so the coefficients are arbitrary. Drop it.")
    robust = OLS(y, x).fit(cov_type="HC3", use_t=True)
    low, high = robust.conf_int().T
    cooks = pd.Series(fit.get_influence().cooks_distance[0], index=fit.model.data.row_labels)
    return {
        "n": len(y),
        "coefficients": pd.DataFrame({"estimate": robust.params, "low": low, "high": high, "p": robust.pvalues}, names),
        "curvature_p": _curvature_p(fit),
        "unequal_variance_p": float(het_breuschpagan(fit.resid, x)[1]),
        "durbin_watson": float(durbin_watson(fit.resid)),
        "vif": {name: float(variance_inflation_factor(x, i)) for i, name in enumerate(names) if np.ptp(x[:, i]) > 0},
        "influential": cooks[cooks > 4 / len(y)].sort_values(ascending=False),
    }


def _curvature_p(fit: RegressionResults) -> float | None:
    """Ramsey's RESET with the squared fit. None where that adds nothing, as with one categorical predictor."""
    wider = np.column_stack([fit.model.exog, scipy.stats.zscore(np.asarray(fit.fittedvalues)) ** 2])
    if not np.isfinite(wider).all() or np.linalg.matrix_rank(wider) < wider.shape[1]:
        return None
    return float(OLS(fit.model.endog, wider).fit(cov_type="HC3", use_t=True).pvalues[-1])


def plot_residuals(fit: RegressionResults) -> Figure:
    """Standardised residuals against fitted values, normal quantiles and leverage."""
    influence = fit.get_influence()
    residuals = influence.resid_studentized_internal
    quantiles, ordered = scipy.stats.probplot(residuals, fit=False)
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
    panels = {
        "Fitted value": (fit.fittedvalues, residuals, 0),
        "Normal quantile": (quantiles, ordered, 1),
        "Leverage": (influence.hat_matrix_diag, residuals, 0),
    }
    for axis, (label, (x, y, slope)) in zip(axes, panels.items()):
        axis.scatter(x, y, s=12, alpha=0.7)
        ends = np.array([min(x), max(x)])
        axis.plot(ends, slope * ends, color="grey", linewidth=1)
        axis.set_xlabel(label)
    axes[0].set_ylabel("Standardised residual")
    return figure
