"""Tuning a model: all of its training runs with some rows held out, and is judged on those."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common import splits
from ..common.arrays import Floats, Indices, Mask
from ..common.labels import FEW_CLASSES
from ..linear import decisions, regression
from .calibration import Calibration
from .ensemble import REMEDY, Ensemble
from .parameters import Parameters, seed_of
from .thresholds import best_offsets, best_tag_offset
from .training_set import TrainingSet

# About this many texts are held out, and with few classes this many of the rarest.
_ENOUGH_TEXTS, _ENOUGH_OF_A_CLASS = 3_600, 100
# However rare a class is, no more texts than this are held out for its sake.
_MOST_TEXTS = 40_000
_FEWEST_FOLDS, _MOST_FOLDS = 5, 50
# If no more than this share of the rows is held out, a second fit to all would change little.
_SHARE_TO_SKIP_REFIT = 0.05
# Calibration and thresholds hold so many values for each held-out row and output.
_VALUES_PER_DECISION = 12
# An IDF prior that is in doubt must divide the loss by this much to be used.
_LEAST_GAIN_OF_IDF = 1.12
# So little regularization that a handful of examples are all learnt.
_UNTUNED_COST = 30.0
# C is the variance that we expect of the decisions, so it grows with what a text tells of its
# class. Naive Bayes measures that in nats, at a small part of the cost of trying several values.
_COST_PER_NAT, _LEAST_COST = 25.0, 1.0


class Fitted(NamedTuple):
    ensemble: Ensemble
    # Its regressions' weights.
    solved: list[Floats]
    lacks_held_out: bool = False


class Tuning(NamedTuple):
    cost: float
    # It blends the regressions, and then naive Bayes.
    calibration: Calibration
    # As in `Model`.
    offsets: NDArray[np.float64]
    # The rows that were held out, and the blend's decisions on them.
    held_out: Indices
    decisions: Floats
    # The rows that would have been held out too, if their classes had had any other text.
    unspared: Indices
    fitted: Fitted


def tune(data: TrainingSet, parameters: Parameters, fixed_cost: float | None) -> Tuning:
    """The regressions, and the settings with the least log loss on held-out rows."""
    targets, limits = data.targets, data.limits
    folds, unspared = held_out_rows(data, seed_of(parameters.random_state))
    # Untuned, the first regression stands alone.
    alone = Calibration(np.ones(1), np.zeros(targets.width))
    rows = np.concatenate([np.empty(0, np.intp), *map(np.flatnonzero, folds)])
    no_decisions, no_offsets = np.empty((0, targets.width), "f"), np.zeros(len(targets.names))
    if not folds:
        whole, cost = Ensemble.of(data, data.learnt, parameters), fixed_cost or _UNTUNED_COST
        fitted = Fitted(whole, whole.solve(cost))
        return Tuning(cost, alone, no_offsets, rows, no_decisions, unspared, fitted)

    n_values = _VALUES_PER_DECISION * len(rows) * targets.width
    _reservation = limits.reserve(4 * n_values, "the held-out rows' decisions", REMEDY)
    ensembles = [Ensemble.of(data, data.learnt & ~held, parameters) for held in folds]
    problems, of_bayes = [], []
    for ensemble, held in zip(ensembles, folds, strict=True):
        widths = {ensemble.n_terms, len(ensemble.columns)}
        unseen = {n: data.take(ensemble.columns[:n], held) for n in widths}
        problems += [x._replace(unseen=unseen[len(x.variances)]) for x in ensemble.regressions]
        of_bayes.append(unseen[ensemble.n_terms].multiply(ensemble.naive_bayes(), limits))
    bayes, n_regressions = np.vstack(of_bayes), len(problems) // len(folds)

    truth, own_weights = targets.truth(data.classes[rows]), data.weights[rows]
    weights = own_weights if truth.ndim == 2 else own_weights * data.class_weights[truth]
    is_tuned = data.can_be_tuned and weights.any()
    cost = fixed_cost or (_cost(bayes, truth, own_weights) if is_tuned else _UNTUNED_COST)
    if len(folds) == 1 and len(rows) <= _SHARE_TO_SKIP_REFIT * np.count_nonzero(data.learnt):
        fitted = Fitted(ensembles[0], ensembles[0].solve(cost), lacks_held_out=True)
        models = [regression.decide(unseen[len(x) - 1], x, limits) for x in fitted.solved]
    else:
        # The fit to all rows needs only the cost, so it runs beside the folds.
        whole = Ensemble.of(data, data.learnt, parameters)
        solved = regression.solve([x.times(cost) for x in whole.regressions + problems], limits)
        fitted, solved = Fitted(whole, solved[:n_regressions]), solved[n_regressions:]
        models = [np.vstack(solved[at::n_regressions]) for at in range(n_regressions)]
    if not is_tuned:
        return Tuning(cost, alone, no_offsets, rows, models[0], unspared, fitted)

    expected = [1 / n_regressions] * n_regressions
    calibration = Calibration.fit([*models, bayes], [*expected, 0], truth, weights)
    if ensembles[0].doubts_idf:
        # Held-out rows flatter the IDF prior, which learns the names of the products that they
        # share with the other rows. On IMDb's new films that costs a quarter of a point.
        without = Calibration.fit([models[1], bayes], [1, 0], truth, weights)
        if without.loss < _LEAST_GAIN_OF_IDF * calibration.loss:
            calibration = without._replace(scales=np.append(0, without.scales))
    blended, offsets = calibration.blend([*models, bayes]), no_offsets
    if parameters.optimize == "f1":
        offsets = _offsets_for_f1(blended, truth, own_weights, data.class_weights)
        if targets.tags is not None:
            # Held out, a tag's only text looks like any unknown one, and all those would get it.
            offsets[_texts_per_class(data) @ targets.tags < 2] = 0
    return Tuning(cost, calibration, offsets, rows, blended, unspared, fitted)


def held_out_rows(data: TrainingSet, seed: int) -> tuple[list[Mask], Indices]:
    """The rows of each fold to hold out, and those that their classes cannot spare."""
    rows = np.flatnonzero(data.learnt)
    strata, units = data.targets.strata(data.classes[rows]), data.units[rows]
    digests = data.digests[rows]
    sizes = np.bincount(strata[np.append(True, digests[1:] != digests[:-1])])
    n_folds, n_used = _numbers_of_folds(sizes[sizes > 0])
    folds = splits.stratified_folds(strata, units, n_folds, seed, stable=True)
    n_rows, used, unspared = np.bincount(strata), [], np.zeros(len(rows), dtype=bool)
    if len(sizes) <= FEW_CLASSES:
        # However small, each of a few classes is tried.
        is_tried = np.bincount(strata[folds < n_used], minlength=len(n_rows)) > 0
        untried = np.flatnonzero(~is_tried[strata])
        firsts = untried[np.unique(strata[untried], return_index=True)[1]]
        folds[splits.is_among(units, np.sort(units[firsts]))] = 0
    for fold in range(n_used):
        held = folds == fold
        if data.targets.tags is None:
            is_needed = (np.bincount(strata[held], minlength=len(n_rows)) == n_rows)[strata]
            unspared |= is_needed
            held &= ~splits.is_among(digests, digests[is_needed])
        if held.any() and not held.all():
            used.append(data.mask(rows[held]))
    return used, rows[unspared]


def _texts_per_class(data: TrainingSet) -> NDArray[np.intp]:
    return np.bincount(data.classes[data.first_copies(1)], minlength=len(data.table.classes))


def _numbers_of_folds(sizes: NDArray[np.intp]) -> tuple[int, int]:
    """How many folds to cut classes of these ``sizes`` into, and how many of them to use."""
    share = _ENOUGH_TEXTS / sizes.sum()
    if len(sizes) <= FEW_CLASSES:
        share = max(share, min(_ENOUGH_OF_A_CLASS / sizes.min(), _MOST_TEXTS / sizes.sum()))
    n_folds = min(max(int(0.9 / share), _FEWEST_FOLDS), _MOST_FOLDS)
    return n_folds, min(math.ceil(share * n_folds), _FEWEST_FOLDS)


def _cost(bayes: Floats, truth: NDArray[Any], weights: Floats) -> float:
    """From naive Bayes' decisions. The classes count equally, or a rare one would tell nothing."""
    if truth.ndim == 1:
        totals = np.bincount(truth, weights)
        balanced, n_outcomes = weights / totals[truth], int(np.count_nonzero(totals))
    else:
        by_row = weights[:, np.newaxis]
        tagged = (truth * by_row).sum(axis=0)
        balanced, n_outcomes = by_row / np.where(truth, tagged, weights.sum() - tagged), 2
    gain = math.log(n_outcomes) - Calibration.fit([bayes], [0], truth, balanced).loss
    return max(_COST_PER_NAT * gain, _LEAST_COST)


def _offsets_for_f1(
    blended: Floats, truth: NDArray[Any], weights: Floats, class_weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    # F1 counts rows, so it needs the probabilities that there would be without class weights.
    tilt = np.log(np.where(class_weights > 0, class_weights, 1))
    if truth.ndim == 1:
        plain = decisions.softmax(decisions.by_class(blended) - tilt)
        return np.asarray(best_offsets(plain, truth, weights) - tilt)
    by_tag = zip(decisions.logistic(blended).T, truth.T, strict=True)
    return np.asarray([best_tag_offset(x, has_tag, weights) for x, has_tag in by_tag] - tilt)
