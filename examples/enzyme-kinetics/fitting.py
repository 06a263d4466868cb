"""Nonlinear least squares in plain Python. With SciPy installed, `scipy.optimize.curve_fit` does this job."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

Vector = Sequence[float]


@dataclass
class Fit:
    law: Callable[..., float]
    values: list[float]
    errors: list[float]
    intervals: list[tuple[float, float]]
    residual_sd: float
    aic: float

    @property
    def name(self) -> str:
        return self.law.__name__

    def predict(self, *condition: float) -> float:
        return self.law(*condition, *self.values)


def fit(law: Callable[..., float], conditions: Sequence[Vector], observed: Vector, start: Vector) -> Fit:
    """Fits `law(*condition, *values)` by Gauss-Newton steps. The 95% intervals come from the standard errors."""

    def residuals(values: Vector) -> list[float]:
        return [y - law(*x, *values) for x, y in zip(conditions, observed)]

    def cost(values: Vector) -> float:
        return sum(r * r for r in residuals(values))

    def slopes(values: Vector, index: int) -> list[float]:
        nudge = 1e-7 * (abs(values[index]) or 1)
        moved = [value + nudge * (at == index) for at, value in enumerate(values)]
        return [(before - after) / nudge for before, after in zip(residuals(values), residuals(moved))]

    values = list(start)
    for _ in range(200):
        jacobian = [slopes(values, index) for index in range(len(values))]
        inverse = invert([[dot(a, b) for b in jacobian] for a in jacobian])
        gradient = [dot(column, residuals(values)) for column in jacobian]
        step = [dot(row, gradient) for row in inverse]
        trials = ([v + s / 2**halvings for v, s in zip(values, step)] for halvings in range(30))
        better = next((trial for trial in trials if cost(trial) < cost(values) * (1 - 1e-12)), None)
        if better is None:
            break
        values = better
    else:
        raise ArithmeticError(f"The fit of {law.__name__} did not settle. Try other starting values.")

    n, k = len(observed), len(values)
    sd = math.sqrt(cost(values) / (n - k))
    errors = [sd * math.sqrt(inverse[index][index]) for index in range(k)]
    t = student_t(0.975, n - k)
    intervals = [(value - t * error, value + t * error) for value, error in zip(values, errors)]
    return Fit(law, values, errors, intervals, sd, aic=n * math.log(cost(values) / n) + 2 * (k + 1))


def dot(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b))


def invert(matrix: Sequence[Vector]) -> list[list[float]]:
    """Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [pivot if j == i else [a - row[i] * b for a, b in zip(row, pivot)] for j, row in enumerate(rows)]
    return [row[size:] for row in rows]


def student_t(probability: float, freedom: int) -> float:
    """A quantile of Student's t, by a series that is good to 0.1% from ten degrees of freedom."""
    z = NormalDist().inv_cdf(probability)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
