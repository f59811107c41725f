"""Blending the decisions of several models, so that probabilities match observed frequencies."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..common.process_settings import one_blas_thread
from ..linear.decisions import by_class

# Penalties on moving a model's part of the decisions, in standard deviations, and on each output's
# shift. Without them, a few easy rows would drive the probabilities to 0 and 1.
_SCALE_PENALTY, _SHIFT_PENALTY = 1.0, 4.0
# With no signal every scale could be 0, and then the terms would mean nothing.
_LEAST_SCALE = 0.002
# Far smaller probabilities would be subnormal in products, which is very slow.
_LOWEST_LOGIT = -30


class Calibration(NamedTuple):
    """Stacking and Platt's scaling in one: a scale for each model, and a shift for each output.

    The loss is convex, so a small change in the rows makes only a small change in these. No scale
    is negative, since that would turn the meaning of the model's terms round.
    """

    scales: NDArray[np.float64]
    shifts: NDArray[np.float64]
    # On the rows that it was fitted to, in nats a row, or with tags a row and tag.
    loss: float = np.nan

    @classmethod
    def fit(
        cls,
        decisions: Sequence[NDArray[Any]],
        expected: Sequence[float],
        truth: NDArray[Any],
        weights: NDArray[Any],
    ) -> Self:
        """From each model's ``decisions`` on unseen rows, and its ``expected`` scale.

        ``truth`` has each row's class, or a column for each tag. Then so may ``weights``.
        """
        from scipy.optimize import minimize

        weights = (weights / weights.mean()).astype(np.float32).T
        link = (_Softmax if truth.ndim == 1 else _Logistic)(truth, weights, decisions[0].shape[1])
        # Models × outputs × rows, since NumPy is slow along a short last axis.
        values = np.empty((len(decisions), len(link.log_odds), len(truth)), np.float32)
        for out, of_model in zip(values, decisions, strict=True):
            out[:] = link.centred(of_model).T
        units = np.array([max(x.std(), 1e-3) for x in values])
        values /= units[:, np.newaxis, np.newaxis].astype(np.float32)

        # The parameters: the models' scales, that of the outputs' log odds, and their shifts. The
        # log odds restore what the scales take from the intercepts, with one parameter for all.
        n_models, n_outputs = values.shape[:2]
        penalties = np.repeat([_SCALE_PENALTY, _SHIFT_PENALTY], [n_models + 1, n_outputs])
        centre, lowest = np.zeros(len(penalties)), np.full(len(penalties), -np.inf)
        centre[:n_models], lowest[:n_models] = units * expected, 0
        lowest[0] = _LEAST_SCALE * units[0]
        # Steps of about one standard error in each parameter take the fewest iterations.
        steps = (penalties + np.append([link.sizes.sum()] * (n_models + 1), link.sizes) / 4) ** -0.5

        def shifts_at(point: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.asarray(point[n_models] * link.log_odds + point[n_models + 1 :])

        def loss_and_slope(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            point = scaled * steps
            logits = np.einsum("m,mor->or", point[:n_models].astype(np.float32), values)
            logits += shifts_at(point).astype(np.float32)[:, np.newaxis]
            loss, errors = link.loss_and_errors(logits)
            of_scales = np.einsum("mor,or->mo", values, errors).sum(axis=1, dtype=np.float64)
            of_shifts = errors.sum(axis=1).astype(np.float64)
            slope = np.concatenate([of_scales, [(of_shifts * link.log_odds).sum()], of_shifts])
            pull = penalties * (point - centre)
            return loss + (pull * (point - centre)).sum() / 2, (slope + pull) * steps

        bounds = [(x, np.inf) for x in lowest / steps]
        start, options = np.maximum(centre, lowest) / steps, {"gtol": 0.01, "ftol": 1e-7}
        with one_blas_thread():
            best = minimize(loss_and_slope, start, jac=True, bounds=bounds, options=options)  # type: ignore[call-overload]
        point = best.x * steps
        shifts = (
            shifts_at(point) if n_outputs == decisions[0].shape[1] else np.diff(shifts_at(point))
        )
        return cls(point[:n_models] / units, shifts, best.fun / truth.size)

    def blend(self, decisions: Sequence[NDArray[Any]]) -> Floats:
        parts = map(np.multiply, self.scales.astype(np.float32), decisions)
        return np.asarray(sum(parts) + self.shifts.astype(np.float32))


class _Softmax:
    """The log loss of classes, of which each row has one."""

    def __init__(self, classes: NDArray[Any], weights: Floats, width: int) -> None:
        self._true_cells, self._weights = (classes, np.arange(len(classes))), weights
        self.sizes = np.bincount(classes, weights, max(width, 2))
        self.log_odds = np.log1p(self.sizes) - np.log1p(self.sizes).mean()

    @staticmethod
    def centred(decisions: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((values := by_class(decisions)) - values.mean(axis=1, keepdims=True))

    def loss_and_errors(self, logits: Floats) -> tuple[float, Floats]:
        logits -= logits.max(axis=0)
        of_truth = logits[self._true_cells]
        errors = np.exp(np.maximum(logits, _LOWEST_LOGIT, out=logits), out=logits)
        totals = errors.sum(axis=0)
        errors *= self._weights / totals
        errors[self._true_cells] -= self._weights
        return float((self._weights * (np.log(totals) - of_truth)).sum(dtype=np.float64)), errors


class _Logistic:
    """The log loss of tags, of which each row has any number."""

    def __init__(self, tags: NDArray[Any], weights: Floats, width: int) -> None:
        self._tags, self._weights = np.ascontiguousarray(tags.T), np.ascontiguousarray(weights)
        self.sizes, others = ((x * weights).sum(axis=1) for x in (self._tags, ~self._tags))
        self.log_odds = np.log1p(self.sizes) - np.log1p(others)

    @staticmethod
    def centred(decisions: NDArray[Any]) -> NDArray[Any]:
        return decisions

    def loss_and_errors(self, logits: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(logits, _LOWEST_LOGIT, -_LOWEST_LOGIT, out=logits))
        losses = self._weights * (np.log1p(odds) - self._tags * logits)
        return float(losses.sum(dtype=np.float64)), self._weights * (odds / (1 + odds) - self._tags)
