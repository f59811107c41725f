"""From counts and a method to scores, and from scores to the best terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..common import checks, resources
from ..common.arrays import Indices, Scores
from ..counting.documents import UNLABELLED
from .methods import MethodLike, check_score
from .scores import METHODS, Frequencies, Method

if TYPE_CHECKING:
    from ..counts import Counts


def require_two_classes(classes: list[Any]) -> None:
    if len(classes) == 1:
        cause = "have no labels" if classes == [UNLABELLED] else f"are all {classes[0]!r}"
        raise ValueError(
            f"There is only one class: the documents {cause}. "
            "Telling classes apart needs labels y with at least two."
        )


class Ranker:
    """Ranks the terms of one ``Counts``, by any number of methods.

    Built-in scores are computed once for each distinct pattern of counts, which is far less work
    and gives terms with the same counts exactly the same score.
    """

    def __init__(self, counts: "Counts", limits: _core.Limits | None = None) -> None:
        self.counts = counts
        df, tf = counts.df, counts.tf
        if tf.dtype == np.int64:
            arrays = [np.ascontiguousarray(df), np.ascontiguousarray(tf)]
            firsts, self.patterns = _core.distinct_columns(
                arrays, limits or resources.default_limits()
            )
            df, tf = df.take(firsts, axis=1), tf.take(firsts, axis=1)
        else:
            self.patterns = np.arange(df.shape[1])
        totals = counts.n_docs[:, np.newaxis], counts.tf.sum(axis=1, keepdims=True)
        self._frequencies = f = Frequencies(*(x.astype(np.float64) for x in (df, tf, *totals)))
        self._favoured = np.argmax(f.df / f.n_docs, axis=0).astype(np.min_scalar_type(len(f.df)))
        self._df = f.df.sum(axis=0)

    def favoured(self, terms: Indices | slice = slice(None)) -> NDArray[np.integer[Any]]:
        """For each of ``terms``, the class with the largest share of documents that hold it."""
        return np.asarray(self._favoured.take(self.patterns[terms]))

    def df(self, terms: Indices) -> Scores:
        return np.asarray(self._df[self.patterns[terms]])

    def rank(
        self, method: MethodLike, params: Mapping[str, Any] | None = None, per_class: bool = False
    ) -> "Ranking":
        builtin, classes = check_score(method, params), self.counts.classes.tolist()
        if not (classes == [UNLABELLED] and builtin in (METHODS["df"], None)):
            require_two_classes(classes)
        if builtin is None:
            assert callable(method)
            scores = self._own_scores(method, params or {}, per_class and len(classes) > 2)
            return Ranking(self, None, scores, per_class)
        f = self._frequencies
        if len(classes) > 2 and (builtin.two_class or per_class):
            f = f.against_rest(self._favoured.astype(np.intp))
        return Ranking(self, builtin, builtin.function(f, **params or {}), per_class)

    def _own_scores(
        self, method: Callable[..., ArrayLike], params: Mapping[str, Any], against_rest: bool
    ) -> Scores:
        if not against_rest:
            return _call(method, self.counts, params)
        counts, favoured = self.counts, self.favoured()
        arrays = {name: getattr(counts, name) for name in ("n_docs", "df", "tf")}
        totals = {name: values.sum(axis=0) for name, values in arrays.items()}
        scores = np.empty(len(favoured))
        for number in range(len(counts.classes)):
            split: dict[str, Any] = {
                name: np.stack([totals[name] - values[number], values[number]])
                for name, values in arrays.items()
            }
            own = _call(method, replace(counts, classes=np.array([False, True]), **split), params)
            np.copyto(scores, own, where=favoured == number)
        return scores


@dataclass(frozen=True)
class Ranking:
    """One method's scores: of each pattern if it is built in, and otherwise of each term."""

    _ranker: Ranker
    _builtin: Method | None
    _scores: Scores
    _per_class: bool

    def scores(self, terms: Indices | slice = slice(None)) -> Scores:
        return self._of(self._scores, terms)

    def best(self, k: int) -> tuple[Indices, Scores]:
        """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix."""
        k, builtin = checks.whole_number("k", k), self._builtin
        keys = self._scores if builtin and builtin.lowest_is_best else -self._scores
        # Infinity is left for NaN alone.
        keys = np.minimum(_rounded(keys) if builtin else keys, np.finfo(np.float64).max)
        keys = self._of(np.where(np.isnan(keys), np.inf, keys))
        n_classes = len(self._ranker.counts.classes)
        if self._per_class or (builtin and builtin.two_class and n_classes > 2):
            favoured = self._ranker.favoured()
            members = (np.flatnonzero(favoured == c) for c in range(n_classes))
            picks = [self._lowest(keys[terms], k, terms) for terms in members]
            best = np.concatenate(picks)
            if not self._per_class:
                # The classes take turns, or the middle ratings would get no terms.
                turns = np.concatenate([np.arange(len(terms)) for terms in picks])
                best = best[np.argsort(turns, kind="stable")[:k]]
        else:
            best = self._lowest(keys, k)
        return best, self.scores(best)

    def _of(self, values: Scores, terms: Indices | slice = slice(None)) -> Scores:
        return values.take(self._ranker.patterns[terms]) if self._builtin else values[terms]

    def _lowest(self, keys: Scores, k: int, terms: Indices | None = None) -> Indices:
        """The ``k`` terms with the lowest keys. Ties go by higher DF, then by term."""
        cut = np.partition(keys, k - 1)[k - 1] if k < len(keys) else np.inf
        near = np.flatnonzero(keys <= cut)
        terms = near if terms is None else terms[near]
        return terms[np.lexsort((-self._ranker.df(terms), keys[near]))[:k]]


def _call(method: Callable[..., ArrayLike], counts: "Counts", params: Mapping[str, Any]) -> Scores:
    scores = np.asarray(method(counts, **params), dtype=np.float64)
    if scores.shape != (counts.n_terms,):
        raise ValueError(
            f"method returned an array of shape {scores.shape}, "
            f"but must give one number for each of the {counts.n_terms:,} terms."
        )
    if counts.n_terms and np.isnan(scores).all():
        raise ValueError("method returned NaN for every term, so it cannot rank them.")
    return scores


def _rounded(values: Scores) -> Scores:
    """To about 11 digits, so that a tie on paper is not broken by the order of additions."""
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 2.0**36), exponent - 36))
