"""Tuning a model: its whole recipe runs with some rows held out, and is judged on those."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats, Mask
from ..common.splits import stratified_folds
from ..linear import regression
from ..linear.copies import count_texts, first_copies
from .calibration import Calibration
from .model import HeldOut
from .recipe import Recipe

# Folds are held out in turn until about this many texts have been.
_ENOUGH_HELD_OUT = 4_000
_FEWEST_FOLDS, _MOST_FOLDS = 5, 50
_MOST_ROWS_TO_SPLIT = 500_000
# Held-out rows show how the model does on new texts, and many copies are still one such text.
_MOST_HELD_OUT_COPIES = 10
# With fewer different texts, tuning would follow the noise.
_FEWEST_FOR_TUNING = 50
# So little regularization that a handful of examples are all learnt.
_UNTUNED_COST = 300.0
# Values of C. Each pair is fitted in parallel, and the search goes on while the lowest C is best.
_COST_PAIRS = ([30.0, 10.0], [3.0, 1.0], [0.3, 0.1])
# How much naive Bayes to add: the standard deviation of its decisions, over the regression's.
_BLENDS = (0.0, 0.2, 0.6)


class Settings(NamedTuple):
    cost: float
    # How much of naive Bayes' weights is added to the regression's.
    blend: float = 0.0
    calibration: Calibration | None = None
    held_out: HeldOut | None = None

    def finish(self, weights: Floats, naive_bayes: Floats) -> Floats:
        """The model's weights, from the regression's. Their last row holds the intercepts."""
        weights = np.vstack([weights[:-1] + self.blend * naive_bayes, weights[-1]])
        return self.calibration.fold_into(weights) if self.calibration else weights


def tune(recipe: Recipe, fixed_cost: float | None, seed: int) -> Settings:
    """The settings with the least log loss on held-out rows, and how they did there."""
    limits = recipe.limits
    classes, digests = recipe.classes[recipe.learnt], recipe.digests[recipe.learnt]
    splits, truths = [], []
    for fold in _held_out_rows(classes, digests, seed):
        held = recipe.learnt.copy()
        held[recipe.learnt] = fold
        chosen = recipe.choose_without(held)
        scored = held & first_copies(recipe.digests, _MOST_HELD_OUT_COPIES)
        splits.append((chosen, recipe.rows.take(chosen.columns, scored, limits)))
        truths.append(recipe.classes[scored])
    if not splits:
        return Settings(fixed_cost or _UNTUNED_COST)
    truth = np.concatenate(truths)

    def decide(costs: list[float]) -> Floats:
        """Costs × held-out rows × outputs."""
        parts = [
            [
                unseen.multiply(weights[:-1], limits) + weights[-1]
                for weights, _ in regression.solve(chosen.rows, chosen.prior, costs, limits)
            ]
            for chosen, unseen in splits
        ]
        return np.concatenate(parts, axis=1)

    if count_texts(digests) < _FEWEST_FOR_TUNING:
        cost = fixed_cost or _UNTUNED_COST
        return Settings(cost, held_out=_scored(decide([cost])[0], truth))
    tried = {}
    for costs in [[fixed_cost]] if fixed_cost else _COST_PAIRS:
        for cost, decisions in zip(costs, decide(costs), strict=True):
            tried[cost] = Calibration.fit(decisions, truth).loss, decisions
        if (cost := min(tried, key=lambda cost: tried[cost][0])) != costs[-1]:
            break
    bayes = np.vstack([unseen.multiply(chosen.naive_bayes, limits) for chosen, unseen in splits])
    # Held-out rows share their products and topics with the rest, which flatters a regression that
    # has far more terms than rows. On other products it does better with some naive Bayes in it.
    is_wide = len(splits[0][0].columns) > 2 * len(classes)
    return _blended(cost, tried[cost][1], bayes, truth, _BLENDS[is_wide:])


def _blended(
    cost: float,
    decisions: Floats,
    bayes: Floats,
    truth: NDArray[np.uint32],
    shares: tuple[float, ...],
) -> Settings:
    """The settings with whichever of the ``shares`` of naive Bayes has the least loss."""
    unit = float(decisions.std(axis=0).sum() / max(bayes.std(axis=0).sum(), 1e-3))
    fits = {x * unit: Calibration.fit(decisions + x * unit * bayes, truth) for x in shares}
    blend = min(fits, key=lambda blend: fits[blend].loss)
    held_out = _scored(fits[blend].adjust(decisions + blend * bayes), truth)
    return Settings(cost, blend, fits[blend], held_out)


def _scored(decisions: NDArray[np.floating], truth: NDArray[np.uint32]) -> HeldOut:
    return HeldOut(float(np.mean(regression.winners(decisions) == truth)), len(truth))


def _held_out_rows(
    classes: NDArray[np.uint32], digests: NDArray[np.uint64], seed: int
) -> Iterator[Mask]:
    """Each fold to hold out in turn, until enough texts have been."""
    n_folds = min(max(len(classes) // _ENOUGH_HELD_OUT, _FEWEST_FOLDS), _MOST_FOLDS)
    # Rows are shuffled, so the first ones are a fair sample, and splitting them takes less memory.
    sample = slice(np.searchsorted(digests, digests[:_MOST_ROWS_TO_SPLIT][-1], side="right"))
    n_folds = min(n_folds, count_texts(digests[sample]))
    if n_folds < 2:
        return
    folds = np.full(len(classes), -1, dtype=np.int8)
    folds[sample] = stratified_folds(
        classes[sample].astype(np.intp), digests[sample], n_folds, seed
    )
    sizes, n_held = np.bincount(classes), 0
    for fold in range(n_folds):
        held = folds == fold
        # A class with a single text cannot spare it.
        needed = np.bincount(classes[held], minlength=len(sizes)) == sizes
        if needed.any():
            # The default kind overflows on 64-bit digests in NumPy 2.0.
            held &= ~np.isin(digests, digests[needed[classes]], kind="sort")
        if held.any():
            yield held
        if (n_held := n_held + count_texts(digests[held])) >= 0.9 * _ENOUGH_HELD_OUT:
            return
