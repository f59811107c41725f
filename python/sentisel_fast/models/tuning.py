"""Tuning a model: its whole recipe runs with some rows held out, and is judged on those."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, Mask
from ..linear import regression
from ..linear.copies import first_copies
from ..linear.regression import Problem
from .calibration import Calibration
from .folds import held_out_rows
from .performance import tally
from .recipe import Recipe
from .thresholds import best_offsets

# Held-out rows show how the model does on new texts, and many copies are still one such text.
_MOST_HELD_OUT_COPIES = 10
# So little regularization that a handful of examples are all learnt.
_UNTUNED_COST = 30.0
# C is the variance that we expect of the decisions, so it grows with what a text tells of its
# class. Naive Bayes measures that in nats, at a small part of the cost of trying several values.
_COST_PER_NAT, _LEAST_COST = 25.0, 1.0
# Ratios of two losses: up to the first a gain is ignored, and from the second it is believed.
_DOUBTFUL_GAINS = 1.08, 1.16


class Settings(NamedTuple):
    cost: float
    # It blends the regressions, then naive Bayes. Without one, the first regression stands alone.
    calibration: Calibration | None = None
    # Added to each class's decision before the highest is picked.
    offsets: NDArray[np.float64] | None = None
    # The held-out rows' classes and predictions, as ``tally`` gives them.
    held_out: NDArray[np.int64] | None = None
    # The rows that would have been held out too, if their classes had had any other text.
    lone: Mask | None = None


class _Fold(NamedTuple):
    # Each has the held-out rows as its ``unseen``.
    regressions: list[Problem]
    naive_bayes: Floats
    rows: NDArray[np.intp]


def tune(recipe: Recipe, fixed_cost: float | None, for_f1: bool, seed: int) -> Settings:
    """The settings with the least log loss on held-out rows, and how they did there."""
    (folds, lone), n_classes = _folds(recipe, seed), len(recipe.class_weights)
    if not folds:
        return Settings(fixed_cost or _UNTUNED_COST)
    rows = np.concatenate([fold.rows for fold in folds])
    truth, own_weights = recipe.classes[rows], recipe.weights[rows]
    weights = own_weights * recipe.class_weights[truth]
    bayes = np.vstack([fold.naive_bayes for fold in folds])
    is_tuned = recipe.can_be_tuned and weights.any()
    cost = fixed_cost or (_cost(bayes, truth, own_weights) if is_tuned else _UNTUNED_COST)

    problems = [problem.times(cost) for fold in folds for problem in fold.regressions]
    solved, n = regression.solve(problems, recipe.limits), len(folds[0].regressions)
    decisions = [np.vstack(solved[at::n]) for at in range(n)]
    if not is_tuned:
        return Settings(cost, None, None, tally(truth, regression.winners(decisions[0])), lone)

    def blend_of(regressions: list[Floats]) -> Calibration:
        expected = [1 / len(regressions)] * len(regressions)
        return Calibration.fit([*regressions, bayes], [*expected, 0], truth, weights)

    calibration = blend_of(decisions)
    if recipe.suits_contrast():
        # There are no subwords then, so only the first regression is by purity.
        calibration = _distrusted(calibration, blend_of(decisions[1:]))
    blended, offsets = calibration.blend([*decisions, bayes]), None
    if for_f1:
        # F1 counts rows, so it needs the probabilities that there would be without class weights.
        tilt = np.log(np.where(recipe.class_weights > 0, recipe.class_weights, np.ones(n_classes)))
        plain = regression.probabilities(regression.by_class(blended) - tilt)
        offsets = best_offsets(plain, truth, own_weights) - tilt
    held_out = tally(truth, regression.winners(blended, offsets))
    return Settings(cost, calibration, offsets, held_out, lone)


def _folds(recipe: Recipe, seed: int) -> tuple[list[_Fold], Mask]:
    learnt, limits, folds, lone = recipe.learnt, recipe.limits, [], recipe.learnt.copy()
    parts, lone[learnt] = held_out_rows(recipe.classes[learnt], recipe.digests[learnt], seed)
    for fold in parts:
        held = learnt.copy()
        held[learnt] = fold
        chosen = recipe.choose(learnt & ~held)
        held[held] = first_copies(recipe.digests[held], _MOST_HELD_OUT_COPIES)
        widths = {len(problem.prior.variances) for problem in chosen.regressions}
        unseen = {n: recipe.rows.take(chosen.columns[:n], held, limits) for n in widths}
        problems = [x._replace(unseen=unseen[len(x.prior.variances)]) for x in chosen.regressions]
        bayes = unseen[chosen.n_terms].multiply(chosen.naive_bayes(), limits)
        folds.append(_Fold(problems, bayes, np.flatnonzero(held)))
    return folds, lone


def _distrusted(blend: Calibration, by_contrast: Calibration) -> Calibration:
    """Between the two, and nearer to ``by_contrast`` the less that it loses.

    Held-out rows share their products with the other rows. That flatters the regressions by purity,
    which learn the products' names, and those tell nothing of new products.
    """
    trust = float(np.interp(by_contrast.loss / blend.loss, _DOUBTFUL_GAINS, (0, 1)))
    scales = np.pad(by_contrast.scales, (len(blend.scales) - len(by_contrast.scales), 0))
    shifts = trust * blend.shifts + (1 - trust) * by_contrast.shifts
    return Calibration(trust * blend.scales + (1 - trust) * scales, shifts)


def _cost(bayes: Floats, truth: NDArray[Any], weights: Floats) -> float:
    """From naive Bayes' decisions. The classes count equally, or a rare one would tell nothing."""
    totals = np.bincount(truth, weights)
    loss = Calibration.fit([bayes], [0], truth, weights / totals[truth]).loss
    return max(_COST_PER_NAT * float(np.log(np.count_nonzero(totals)) - loss), _LEAST_COST)
