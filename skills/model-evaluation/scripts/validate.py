"""Cross-validation that respects groups and time, with nested tuning and a baseline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sklearn.base
import sklearn.dummy
import sklearn.metrics
import sklearn.model_selection
from numpy.typing import ArrayLike


def validate_model(
    pipeline: sklearn.base.BaseEstimator,
    features: ArrayLike,
    outcome: ArrayLike,
    scoring: str,
    groups: ArrayLike | None = None,
    ordered: bool = False,
    gap: int = 0,
    grid: Mapping[str, Sequence[Any]] | None = None,
    folds: int = 5,
    seed: int = 0,
) -> dict[str, Any]:
    """Scores on held-out folds. The baseline ignores the features, and is scored on the same folds."""
    if ordered and groups is not None:
        raise ValueError("Give `groups` or `ordered`, not both. For new groups at later times, split by hand.")
    x, y = pd.DataFrame(features), np.asarray(outcome)
    units = None if groups is None else np.asarray(groups)
    classifies = sklearn.base.is_classifier(pipeline)
    selection = sklearn.model_selection
    if ordered:
        splitter = selection.TimeSeriesSplit(folds, gap=gap)
    elif units is not None:
        splitter = (selection.StratifiedGroupKFold if classifies else selection.GroupKFold)(folds)
    else:
        splitter = (selection.StratifiedKFold if classifies else selection.KFold)(
            folds, shuffle=True, random_state=seed
        )

    score = sklearn.metrics.get_scorer(scoring)
    dummy = sklearn.dummy.DummyClassifier() if classifies else sklearn.dummy.DummyRegressor()
    rows = pd.util.hash_pandas_object(x, index=False).to_numpy()
    scores, baselines, seen = [], [], 0
    for train, test in splitter.split(x, y, units):
        model = sklearn.base.clone(pipeline)
        if grid:
            inner = list(splitter.split(x.iloc[train], y[train], None if units is None else units[train]))
            model = selection.GridSearchCV(model, grid, scoring=scoring, cv=inner, error_score="raise")
        scores.append(float(score(model.fit(x.iloc[train], y[train]), x.iloc[test], y[test])))
        baselines.append(float(score(dummy.fit(x.iloc[train], y[train]), x.iloc[test], y[test])))
        seen += int(np.isin(rows[test], rows[train]).sum())

    warnings = []
    if seen:
        warnings.append(f"{seen} test rows have the same features as a training row. If they are copies, group them.")
    if np.isnan(scores).any():
        warnings.append("A fold could not be scored, as when it holds one class only. Use fewer folds.")
    return {
        "split": type(splitter).__name__,
        "score": float(np.mean(scores)),
        "baseline": float(np.mean(baselines)),
        "fold_scores": scores,
        "warnings": warnings,
    }
