"""Logistic regression on training rows that the core holds."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.arrays import Floats
from .weighting import Prior

_INTERCEPT_VARIANCE = 1.0
# The duality gap to stop at, in nats a row. A tighter one changes no accuracy.
_TOLERANCE = 2e-3
# With few rows it costs nothing to settle the probabilities too.
_FEW_ROWS, _FINE_TOLERANCE = 500, 1e-4


class Fit(NamedTuple):
    """Both arrays have a column for each class, or with two classes one for the second."""

    # A row for each term, and a last one of intercepts.
    weights: Floats
    # For each row, its one-hot class minus its predicted probabilities.
    residuals: Floats


def solve(
    rows: _core.TrainingRows,
    prior: Prior,
    costs: Sequence[float],
    limits: _core.Limits,
    tolerance: float | None = None,
) -> list[Fit]:
    """A fit for each of ``costs``, which multiply the prior's variances like scikit-learn's C."""
    tolerance = tolerance or (_TOLERANCE if len(rows) > _FEW_ROWS else _FINE_TOLERANCE)
    variances = np.full((len(costs), len(prior.variances) + 1), _INTERCEPT_VARIANCE, np.float32)
    variances[:, :-1] = np.outer(costs, prior.variances)
    solutions = rows.solve(variances, prior.coupling, tolerance, limits)
    fits = []
    for cost, (weights, residuals, converged) in zip(costs, solutions, strict=True):
        if not converged:
            # Imported late, since the commands otherwise run without scikit-learn.
            from sklearn.exceptions import ConvergenceWarning

            message = f"The regression with C={cost:g} did not converge, so its weights may be "
            warnings.warn(message + "far from the best. Lower C.", ConvergenceWarning, stacklevel=2)
        fits.append(Fit(weights, residuals))
    return fits


def probabilities(decisions: NDArray[Any]) -> NDArray[np.float64]:
    """A row for each document, and a column for each class."""
    return np.ascontiguousarray(softmax(np.ascontiguousarray(by_class(decisions).T)).T)


def softmax(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of classes × documents, since NumPy is slow along a short last axis."""
    shares = np.exp(values - values.max(axis=0))
    # NumPy's own sum rounds one document differently from many.
    return np.asarray(shares / sum(shares))


def by_class(decisions: NDArray[Any]) -> NDArray[Any]:
    """A column for each class. Two classes have one output: the log odds of the second."""
    return decisions if decisions.shape[1] > 1 else decisions * (0, 1)


def winners(decisions: NDArray[Any]) -> NDArray[np.intp]:
    """The position of each row's likeliest class."""
    if decisions.shape[1] > 1:
        return np.asarray(decisions.argmax(axis=1))
    return (decisions[:, 0] > 0).astype(np.intp)
