"""Logistic regression on training rows that the core holds."""

import warnings
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from .. import _core
from ..common.arrays import Floats, Mask

# The duality gap to stop at, in nats a row for each bit that a class takes to name.
# A tighter one changes no accuracy.
_TOLERANCE = 2e-3
# The weights of so many tags fill a cache line. Each such block is solved on its own thread.
_TAGS_AT_ONCE = 16


class Problem(NamedTuple):
    """The log loss of ``rows``, under a normal prior on the weights."""

    rows: _core.TrainingRows
    # The prior's variance for each term, which scikit-learn calls C. With tags, there may be
    # a column of them for each tag.
    variances: Floats
    # The covariance of one term's weights among the outputs, so that 5 stars can inform 4.
    # Tags are never coupled.
    coupling: Floats
    # Classes × tags, if each class is a set of tags. Then each tag is an output.
    tags: Mask | None = None
    # Multiplies the weights of each class's rows, or for each tag of the rows without and with it.
    class_weights: Floats | None = None
    # An earlier model's decisions on ``rows``, which this one adds to.
    baseline: Floats | None = None
    # Other rows with the same columns, whose decisions are wanted in place of the weights.
    unseen: _core.TrainingRows | None = None
    intercept_variance: float = 1.0
    tolerance: float | None = None
    # Multiplies the usual tolerance of classes.
    slack: float = 1.0

    def times(self, cost: float) -> "Problem":
        return self._replace(variances=self.variances * np.float32(cost))


def solve(
    problems: Sequence[Problem], limits: _core.Limits, *, residuals: bool = False
) -> list[Floats]:
    """Each problem's weights, with a row for each term and a last one of intercepts.

    With ``residuals``, each row's true outputs minus their predicted probabilities instead. Every
    result has a column for each output.
    """
    parts = [_parts(problem) for problem in problems]
    solutions = _core.TrainingRows.solve([x for part in parts for x in part], residuals, limits)
    if not all(converged for converged, _ in solutions):
        # Imported late, since the commands otherwise run without scikit-learn.
        from sklearn.exceptions import ConvergenceWarning

        message = "A regression did not converge, so its weights may be far from the best. Lower C."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    values = (values for _, values in solutions)
    return [np.hstack(list(islice(values, len(x)))) if len(x) > 1 else next(values) for x in parts]


def decide(rows: _core.TrainingRows, weights: Floats, limits: _core.Limits) -> Floats:
    """The decision values of ``weights`` that ``solve`` gave."""
    return np.asarray(rows.multiply(weights[:-1], limits) + weights[-1])


def _parts(problem: Problem) -> list[Problem]:
    """What the core solves: the problem, or one for each block of its tags."""
    width, tolerance, weights = len(problem.coupling), problem.tolerance, problem.class_weights
    if problem.tags is None:
        usual = _TOLERANCE * np.log2(max(width, 2)) * problem.slack
        return [problem._replace(tolerance=tolerance or usual)]
    by_term = problem.variances if problem.variances.ndim == 2 else problem.variances[:, np.newaxis]
    variances = np.broadcast_to(by_term, (len(by_term), width))
    return [
        problem._replace(
            variances=variances[:, block].ravel(),
            coupling=problem.coupling[block, block].copy(),
            tags=problem.tags[:, block].copy(),
            class_weights=None if weights is None else weights[block].ravel(),
            baseline=None if problem.baseline is None else problem.baseline[:, block].copy(),
            tolerance=tolerance or _TOLERANCE * min(width, _TAGS_AT_ONCE) ** 0.5,
        )
        for block in (slice(at, at + _TAGS_AT_ONCE) for at in range(0, width, _TAGS_AT_ONCE))
    ]
