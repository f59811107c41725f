"""Logistic regression on training rows that the core holds."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from ..common.arrays import Floats, Mask

# The duality gap to stop at, in nats a row for each bit that a class takes to name.
# A tighter one changes no accuracy.
_TOLERANCE = 2e-3


class Problem(NamedTuple):
    """The log loss of ``rows``, under a normal prior on the weights."""

    rows: _core.TrainingRows
    # The prior's variance for each term, which scikit-learn calls C.
    variances: Floats
    # The covariance of one term's weights among the outputs, so that 5 stars can inform 4.
    coupling: Floats
    # Classes × tags, if each class is a set of tags. Then each tag is an output.
    tags: Mask | None = None
    # Multiplies the weights of each class's rows.
    class_weights: Floats | None = None
    # An earlier model's decisions on ``rows``, which this one adds to.
    baseline: Floats | None = None
    # Other rows with the same columns, whose decisions are wanted in place of the weights.
    unseen: _core.TrainingRows | None = None
    intercept_variance: float = 1.0
    tolerance: float | None = None

    def times(self, cost: float) -> "Problem":
        return self._replace(variances=self.variances * np.float32(cost))


def solve(
    problems: Sequence[Problem], limits: _core.Limits, *, residuals: bool = False
) -> list[Floats]:
    """Each problem's weights, with a row for each term and a last one of intercepts.

    With ``residuals``, each row's true outputs minus their predicted probabilities instead. Every
    result has a column for each output.
    """
    complete = [
        x._replace(tolerance=x.tolerance or _TOLERANCE * np.log2(max(len(x.coupling), 2)))
        for x in problems
    ]
    solutions = _core.TrainingRows.solve(complete, residuals, limits)
    if not all(converged for converged, _ in solutions):
        # Imported late, since the commands otherwise run without scikit-learn.
        from sklearn.exceptions import ConvergenceWarning

        message = "A regression did not converge, so its weights may be far from the best. Lower C."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return [values for _, values in solutions]
