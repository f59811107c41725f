"""Blending the decisions of several models, so that probabilities match observed frequencies."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..linear import regression

# Penalties on moving a model's part of the decisions, in standard deviations, and on each class's
# shift. Without them, a few easy rows would drive the probabilities to 0 and 1.
_SCALE_PRIOR, _SHIFT_PRIOR = 1.0, 4.0
# With no signal every scale could be 0, and then the terms would mean nothing.
_LEAST_SCALE = 0.002
_MOST_STEPS = 30


class Calibration(NamedTuple):
    """Stacking and Platt's scaling in one: a scale for each model, and a shift for each output.

    The loss is convex, so a small change in the rows makes only a small change in these. No scale
    is negative, since that would turn the meaning of the model's terms round.
    """

    scales: NDArray[np.float64]
    shifts: NDArray[np.float64]
    # On the rows that it was fitted to, in nats a row.
    loss: float = np.nan

    @classmethod
    def fit(
        cls,
        decisions: Sequence[NDArray[Any]],
        expected: Sequence[float],
        classes: NDArray[Any],
        weights: NDArray[Any],
    ) -> Self:
        """From each model's ``decisions`` on unseen rows, and its ``expected`` scale."""
        weights = (weights / weights.mean()).astype(np.float32)
        values = [np.array(regression.by_class(x).T, np.float32, order="C") for x in decisions]
        values = [x - x.mean(axis=0) for x in values]
        units = np.array([max(x.std(), 1e-3) for x in values], np.float32)
        n_models, n_classes = len(values), len(values[0])
        # One more model knows only the classes' sizes. It restores what the others' scales take
        # from their intercepts, with one parameter in place of one for each class.
        log_sizes = np.log(np.bincount(classes, weights, n_classes) + 1).astype(np.float32)
        log_sizes -= log_sizes.mean()
        by_size = np.broadcast_to(log_sizes[:, np.newaxis], values[0].shape)
        loss = _LogLoss(np.array([*map(np.divide, values, units), by_size]), classes, weights)
        centre, lowest = np.zeros(n_models + 1 + n_classes), np.full(len(loss.priors), -np.inf)
        centre[:n_models], lowest[:n_models] = units * expected, 0
        lowest[0] = _LEAST_SCALE * units[0]
        point, total = loss.minimize(centre, lowest)
        shifts = point[n_models] * log_sizes + point[n_models + 1 :]
        shifts = shifts if n_classes > 2 else np.diff(shifts)
        return cls(point[:n_models] / units, shifts, total / len(classes))

    def blend(self, decisions: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
        return np.asarray(sum(map(np.multiply, self.scales, decisions)) + self.shifts)


class _LogLoss:
    """As a function of a scale for each of ``values``, then a shift for each class.

    ``values`` are models × classes × rows, since NumPy is slow along a short last axis.
    """

    def __init__(self, values: Floats, classes: NDArray[Any], weights: Floats) -> None:
        self._values, self._weights = values, weights
        self._true_cells = classes, np.arange(len(classes))
        self.priors = np.repeat([_SCALE_PRIOR, _SHIFT_PRIOR], values.shape[:2])

    def minimize(
        self, centre: NDArray[np.float64], lowest: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], float]:
        """The best point by Newton's method, and its loss. Leaving ``centre`` has a penalty."""

        def evaluate(point: NDArray[np.float64]) -> tuple[float, Floats]:
            loss, shares = self._at(point.astype(np.float32))
            return loss + (self.priors * (point - centre) ** 2).sum() / 2, shares

        point = np.maximum(centre, lowest)
        loss, shares = evaluate(point)
        for _ in range(_MOST_STEPS):
            slope, hessian = self._derivatives(shares)
            slope, hessian = slope + self.priors * (point - centre), hessian + np.diag(self.priors)
            step = _bounded_step(slope, hessian, lowest - point)
            if -slope @ step < 1e-2:
                break
            while (trial := evaluate(point + step))[0] > loss and -slope @ step > 1e-4:
                step /= 2
            point, (loss, shares) = np.maximum(point + step, lowest), trial
        return point, loss

    def _at(self, point: Floats) -> tuple[float, Floats]:
        scales, shifts = np.split(point, [len(self._values)])
        logits = np.einsum("m,mcr->cr", scales, self._values) + shifts[:, np.newaxis]
        logits -= logits.max(axis=0)
        # Far smaller shares would be subnormal in products, which is very slow.
        shares = np.exp(np.maximum(logits, -30))
        totals = shares.sum(axis=0)
        losses = self._weights * (np.log(totals) - logits[self._true_cells])
        return float(losses.sum(dtype=np.float64)), shares / totals

    def _derivatives(self, shares: Floats) -> tuple[NDArray[Any], NDArray[Any]]:
        weighted = shares * self._weights
        errors = weighted.copy()
        errors[self._true_cells] -= self._weights
        centred = self._values - np.einsum("mcr,cr->mr", self._values, shares)[:, np.newaxis]
        slope = np.append(np.einsum("mcr,cr->mc", centred, errors).sum(axis=1), errors.sum(axis=1))
        products = centred * weighted
        scales = np.einsum("mcr,ncr->mnc", products, centred).sum(axis=2, dtype=np.float64)
        mixed = products.sum(axis=2)
        shifts = np.diag(weighted.sum(axis=1)) - weighted @ shares.T
        return slope, np.block([[scales, mixed], [mixed.T, shifts]])


def _bounded_step(
    slope: NDArray[Any], hessian: NDArray[Any], least: NDArray[Any]
) -> NDArray[np.float64]:
    """The step to a parabola's lowest point, among those that are at ``least`` so long."""
    step, is_free = np.zeros(len(slope)), (least < 0) | (slope < 0)
    while True:
        move = np.zeros(len(slope))
        gradient = slope + hessian @ step
        move[is_free] = -np.linalg.solve(hessian[np.ix_(is_free, is_free)], gradient[is_free])
        blocked = np.flatnonzero(is_free & (step + move < least))
        if not len(blocked):
            return step + move
        # Go as far as the first bound, and carry on along it.
        fractions = (least - step)[blocked] / move[blocked]
        step += fractions.min() * move
        first = blocked[fractions.argmin()]
        step[first], is_free[first] = least[first], False
