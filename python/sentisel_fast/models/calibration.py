"""Scaling and shifting decision values, so that probabilities match observed frequencies."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..linear import regression

# Penalties on moving the scale from 1 and the shifts from 0. Without them, a few easy rows would
# drive the probabilities to 0 and 1.
_SCALE_PRIOR, _SHIFT_PRIOR = 1.0, 4.0
# With no signal the best scale may be negative, and that would turn every term's meaning round.
_LEAST_SCALE = 0.02
_MOST_STEPS = 30


class Calibration(NamedTuple):
    """Platt's scaling for any number of classes: one scale, and a shift for each output."""

    scale: float
    shifts: NDArray[np.float64]
    # On the rows that it was fitted to, in nats a row.
    loss: float

    @classmethod
    def fit(cls, decisions: NDArray[Any], classes: NDArray[Any]) -> Self:
        """By Newton's method, on decisions for rows that the model has not seen."""
        values = np.array(regression.by_class(decisions).T, dtype=np.float64, order="C")
        is_true = classes == np.arange(len(values))[:, np.newaxis]
        start = np.append(1.0, np.zeros(len(values)))
        priors = np.append(_SCALE_PRIOR, np.full(len(values), _SHIFT_PRIOR))

        def loss_at(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            shares = regression.softmax(point[0] * values + point[1:, np.newaxis])
            penalty = (priors * (point - start) ** 2).sum() / 2
            return penalty - np.log(np.maximum(shares[is_true], 1e-300)).sum(), shares

        point, (loss, shares) = start, loss_at(start)
        for _ in range(_MOST_STEPS):
            slope, hessian = _derivatives(values, shares, is_true)
            slope, hessian = slope + priors * (point - start), hessian + np.diag(priors)
            step = np.linalg.solve(hessian, slope)
            if point[0] - step[0] < _LEAST_SCALE:
                step[0] = point[0] - _LEAST_SCALE
                step[1:] = np.linalg.solve(hessian[1:, 1:], slope[1:] - hessian[1:, 0] * step[0])
            if slope @ step < 1e-3:
                break
            while (trial := loss_at(point - step))[0] > loss and slope @ step > 1e-9:
                step /= 2
            point, (loss, shares) = point - step, trial
        shifts = point[1:] if decisions.shape[1] > 1 else np.diff(point[1:])
        return cls(point[0], shifts, loss / len(classes))

    def adjust(self, decisions: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(self.scale * decisions + self.shifts)

    def fold_into(self, weights: Floats) -> Floats:
        """Weights whose decisions need no adjusting. The last row holds the intercepts."""
        return np.vstack([self.scale * weights[:-1], self.adjust(weights[-1])], dtype=np.float32)


def _derivatives(
    values: NDArray[np.float64], shares: NDArray[np.float64], is_true: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of the log loss, by the scale and then by each shift. The arrays are classes × rows."""
    errors, centred = shares - is_true, values - (shares * values).sum(axis=0)
    hessian = np.empty((len(values) + 1,) * 2)
    hessian[0, 0] = (shares * centred**2).sum()
    hessian[0, 1:] = hessian[1:, 0] = (shares * centred).sum(axis=1)
    hessian[1:, 1:] = np.diag(shares.sum(axis=1)) - np.einsum("ar,br->ab", shares, shares)
    return np.append((errors * values).sum(), errors.sum(axis=1)), hessian
