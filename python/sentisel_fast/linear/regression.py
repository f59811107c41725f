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
# The duality gap to stop at, in nats a row for each bit that a class takes to name.
# A tighter one changes no accuracy.
_TOLERANCE = 2e-3
# With few rows it costs nothing to settle the probabilities too.
_FEW_ROWS, _FINE_TOLERANCE = 500, 1e-5


class Problem(NamedTuple):
    rows: _core.TrainingRows
    prior: Prior
    # Multiplies the prior's variances, like scikit-learn's C.
    cost: float
    # Multiplies the weights of each class's rows.
    class_weights: NDArray[np.float64] | None = None
    # Other rows with the same columns, whose decisions are wanted in place of the weights.
    unseen: _core.TrainingRows | None = None

    def times(self, factor: float) -> "Problem":
        return self._replace(cost=self.cost * factor)


def solve(
    problems: Sequence[Problem],
    limits: _core.Limits,
    tolerance: float | None = None,
    *,
    residuals: bool = False,
) -> list[Floats]:
    """Each problem's weights, with a row for each term and a last one of intercepts.

    With ``residuals``, each row's one-hot class minus its predicted probabilities instead. Every
    result has a column for each class, or with two classes one for the second.
    """
    regressions = []
    for rows, (variances, coupling), cost, class_weights, unseen in problems:
        scaled = np.append(cost * variances, np.float32(_INTERCEPT_VARIANCE)).astype(np.float32)
        weights = np.ones(max(len(coupling), 2)) if class_weights is None else class_weights
        gap = tolerance or (_TOLERANCE if len(rows) > _FEW_ROWS else _FINE_TOLERANCE)
        gap *= 1 if tolerance else np.log2(len(weights))
        regressions.append((rows, scaled, coupling, weights.astype(np.float32), gap, unseen))
    solutions = _core.TrainingRows.solve(regressions, residuals, limits)
    if not all(converged for converged, _ in solutions):
        # Imported late, since the commands otherwise run without scikit-learn.
        from sklearn.exceptions import ConvergenceWarning

        message = "A regression did not converge, so its weights may be far from the best. Lower C."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return [values for _, values in solutions]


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


def winners(decisions: NDArray[Any], offsets: NDArray[Any] | None = None) -> NDArray[np.intp]:
    """The position of each row's likeliest class, once each class's offset is added."""
    if offsets is not None:
        decisions = by_class(decisions) + offsets
    if decisions.shape[1] > 1:
        return np.asarray(decisions.argmax(axis=1))
    return (decisions[:, 0] > 0).astype(np.intp)
