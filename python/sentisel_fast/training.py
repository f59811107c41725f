"""From labelled documents to a model.

The whole recipe (counts, selection, prior and fit) is first rehearsed without some of the rows.
How it does on those sets the regularization and the calibration, and then it runs on all rows.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, checks, examples, greedy, regression, resources
from .analyzer import Analyzer, as_analyzer
from .calibration import Calibration
from .counting import Tokenized
from .counts import Counts
from .documents import open_documents
from .model import HeldOut, Model
from .ranking import GREEDY, Indices, MethodLike, check_method, require_two_classes, select_terms
from .splits import stratified_folds
from .weighting import Prior

Mask = NDArray[np.bool_]

DEFAULT_K = 200_000
DEFAULT_NGRAM_RANGE = (1, 3)
# min_df grows with the corpus, which keeps the terms to rank near a million.
_TOKENS_PER_MIN_DF = 2_500_000
_FEWEST_FOR_PRUNING = 100
# Folds are held out in turn until this many rows have been.
_ENOUGH_HELD_OUT = 4_000
_FEWEST_FOLDS, _MOST_FOLDS = 5, 50
# With fewer different texts, tuning would follow the noise.
_FEWEST_FOR_TUNING = 50
_COSTS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_FIRST_COSTS = [10.0, 30.0]
# Wide enough that a handful of examples are all learnt.
_UNTUNED_COST = 300.0


def train(
    X: Any,
    y: Any = None,
    *,
    k: int | str | None = DEFAULT_K,
    method: MethodLike | None = None,
    method_params: Mapping[str, Any] | None = None,
    C: float | None = None,
    analyzer: Analyzer | str = "review",
    ngram_range: tuple[int, int] = DEFAULT_NGRAM_RANGE,
    min_df: float | None = None,
    max_df: float = 1.0,
    lowercase: bool | None = None,
    stop_words: Any = None,
    random_state: int = 0,
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> Model:
    """The options are ``Classifier``'s."""
    analyzer = as_analyzer(analyzer, lowercase=lowercase, stop_words=stop_words)
    ngram_range, limit = checks.ngram_range(ngram_range), checks.k_or_all(k)
    checks.df_range(1 if min_df is None else min_df, max_df, 0)
    seed, cost = checks.whole_number("random_state", random_state, lowest=0), _check_cost(C)
    if method is None:
        method = GREEDY if limit and limit <= greedy.MOST_PICKS else "ig"
    check_method(method, method_params)
    with resources.call(n_jobs, memory_limit, progress) as call:
        tokenized = Tokenized(open_documents(X, y), analyzer, ngram_range, call, keep=True)
        require_two_classes(tokenized.classes.tolist())
        min_df = _usual_min_df(tokenized) if min_df is None else min_df
        counts = tokenized.count(min_df, max_df)
        rows = examples.from_tokens(tokenized, counts, by_words=True, last=True)
        del tokenized
        recipe = _Recipe(rows, counts, limit, method, method_params, (min_df, max_df), call)
        cost, calibration, held_out = _tune(recipe, cost, seed)
        everything = np.ones(len(rows), dtype=bool)
        terms, prior = recipe.choose(counts, np.arange(counts.n_terms), everything)
        ((weights, _),) = regression.solve(rows.take(terms, everything, call), prior, [cost], call)
    weights = calibration.fold_into(weights) if calibration else weights
    learnt = counts._terms.take(terms), counts.classes, weights
    return Model(*learnt, analyzer, ngram_range, cost, held_out, counts.report)


def _check_cost(C: Any) -> float | None:
    if C is None:
        return None
    if isinstance(C, bool) or not isinstance(C, Real):
        raise TypeError(f"C must be a number, or None to have it tuned, not {C!r}.")
    if not 1e-9 <= float(C) <= 1e9:
        raise ValueError(f"C must be from 1e-9 to 1e9, or None to have it tuned, not {C}.")
    return float(C)


def _usual_min_df(tokenized: Tokenized) -> int:
    least = 1 if tokenized.n_docs.sum() < _FEWEST_FOR_PRUNING else 2
    by_size = math.ceil(tokenized.tokens.n_tokens / _TOKENS_PER_MIN_DF)
    # A few very long documents have many tokens, but no term of theirs has a high DF.
    return max(least, min(by_size, int(tokenized.n_docs.sum()) // 1000))


class _Rehearsal(NamedTuple):
    training: _core.Examples
    held_out: _core.Examples
    prior: Prior


@dataclass(frozen=True)
class _Recipe:
    """All the rows, with a column for each counted term, and how to choose among the terms."""

    rows: _core.Examples
    counts: Counts
    k: int | None
    method: MethodLike
    params: Mapping[str, Any] | None
    df_range: tuple[float, float]
    call: _core.Call

    def choose(self, counts: Counts, columns: Indices, kept: Mask) -> tuple[Indices, Prior]:
        """The chosen columns and their prior. ``counts`` are those of ``columns`` in ``kept``."""

        def documents(terms: Indices) -> _core.Examples:
            return self.rows.take(columns[terms], kept, self.call)

        if self.k is None or self.k >= counts.n_terms:
            best = np.arange(counts.n_terms)
        else:
            best, _ = select_terms(counts, self.method, self.k, self.params, documents, self.call)
            best = np.sort(best)
        return columns[best], Prior.of(counts, best)

    def rehearse(self, held: Mask, classes: NDArray[np.uint32]) -> _Rehearsal:
        """Chooses terms as if the rows in ``held`` had never been read."""
        df, tf = self.counts.df.copy(), self.counts.tf.copy()
        self.rows.subtract(held, df, tf, self.call)
        counts = replace(self.counts, n_docs=np.bincount(classes[~held]), df=df, tf=tf)
        low, high = checks.df_range(*self.df_range, int(counts.n_docs.sum()))
        totals = df.sum(axis=0)
        columns = np.flatnonzero((low <= totals) & (totals <= high))
        counts = counts._take(columns)
        del df, tf
        terms, prior = self.choose(counts, columns, ~held)
        training, held_out = (self.rows.take(terms, side, self.call) for side in (~held, held))
        return _Rehearsal(training, held_out, prior)


def _held_out_rows(
    classes: NDArray[np.uint32], digests: NDArray[np.uint64], n_texts: int, seed: int
) -> Iterator[Mask]:
    n_folds = min(max(len(classes) // _ENOUGH_HELD_OUT, _FEWEST_FOLDS), _MOST_FOLDS, n_texts)
    if n_folds < 2:
        return
    folds = stratified_folds(classes.astype(np.intp), digests, n_folds, seed)
    sizes, n_held = np.bincount(classes), 0
    for fold in range(n_folds):
        held = folds == fold
        # A class with a single text cannot spare it.
        needed = np.bincount(classes[held], minlength=len(sizes)) == sizes
        if needed.any():
            held &= ~np.isin(digests, digests[needed[classes]])
        if held.any():
            yield held
        if (n_held := n_held + _count_texts(digests[held])) >= 0.9 * _ENOUGH_HELD_OUT:
            return


def _count_texts(digests: NDArray[np.uint64]) -> int:
    """The core keeps rows in the order of their digests."""
    return int(np.count_nonzero(digests[1:] != digests[:-1])) + bool(len(digests))


def _tune(
    recipe: _Recipe, fixed_cost: float | None, seed: int
) -> tuple[float, Calibration | None, HeldOut | None]:
    """The cost with the least calibrated loss on held-out rows, and how it did on them."""
    call = recipe.call
    classes, digests = recipe.rows.classes(call), recipe.rows.digests(call)
    n_texts = _count_texts(digests)
    masks = list(_held_out_rows(classes, digests, n_texts, seed))
    if not masks:
        return fixed_cost or _UNTUNED_COST, None, None
    rehearsals = [recipe.rehearse(held, classes) for held in masks]
    truth = np.concatenate([classes[held] for held in masks])

    def decide(costs: list[float]) -> NDArray[np.float32]:
        """Costs × held-out rows × outputs."""
        parts = [
            [
                held_out.multiply(weights[:-1], call) + weights[-1]
                for weights, _ in regression.solve(training, prior, costs, call)
            ]
            for training, held_out, prior in rehearsals
        ]
        return np.concatenate(parts, axis=1)

    def scored(decisions: NDArray[Any]) -> HeldOut:
        return HeldOut(float(np.mean(regression.winners(decisions) == truth)), len(truth))

    if n_texts < _FEWEST_FOR_TUNING:
        cost = fixed_cost or _UNTUNED_COST
        return cost, None, scored(decide([cost])[0])
    tried: dict[float, tuple[Calibration, NDArray[np.float32]]] = {}
    costs = [fixed_cost] if fixed_cost else _FIRST_COSTS
    while costs:
        for cost, decisions in zip(costs, decide(costs), strict=True):
            tried[cost] = Calibration.fit(decisions, truth), decisions
        best = min(tried, key=lambda cost: tried[cost][0].loss)
        costs = [] if fixed_cost else [cost for cost in _neighbours(best) if cost not in tried]
    calibration, decisions = tried[best]
    return best, calibration, scored(calibration.adjust(decisions))


def _neighbours(cost: float) -> list[float]:
    at = _COSTS.index(cost)
    return list(_COSTS[max(at - 1, 0) : at + 2])
