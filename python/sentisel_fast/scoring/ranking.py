"""From a table and a method to scores, and from scores to the best terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..common import checks, resources
from ..common.arrays import Indices, Scores
from .methods import MethodLike, check_score
from .scores import METHODS, Frequencies, Method, Rate, share_of_documents
from .table import CountTable

Classes = NDArray[np.integer[Any]]


class Ranker:
    """Ranks the terms of one table, by any number of methods.

    Built-in scores are computed once for each distinct pattern of counts, which is far less work
    and gives terms with the same counts exactly the same score. ``as_counts`` makes of a table
    what a user's own function takes.
    """

    def __init__(
        self,
        table: CountTable,
        as_counts: Callable[[CountTable], Any],
        limits: _core.Limits | None = None,
    ) -> None:
        self.table, self._as_counts = table, as_counts
        df, tf = table.df, table.tf
        if tf.dtype == np.int64:
            arrays = [np.ascontiguousarray(df), np.ascontiguousarray(tf)]
            limits = limits or resources.default_limits()
            firsts, self.patterns = _core.distinct_columns(arrays, limits)
            df, tf = df.take(firsts, axis=1), tf.take(firsts, axis=1)
        else:
            self.patterns = np.arange(table.n_terms)
        totals = table.n_docs[:, np.newaxis], table.n_tokens[:, np.newaxis]
        self._frequencies = Frequencies(*(x.astype(np.float64) for x in (df, tf, *totals)))
        self._df = self._frequencies.df.sum(axis=0)
        self._favoured: dict[Rate, Classes] = {}

    def favoured(self, method: MethodLike, terms: Indices | slice = slice(None)) -> Classes:
        """The position of the class that each of ``terms`` favours under ``method``."""
        return np.asarray(self._favoured_by_pattern(method).take(self.patterns[terms]))

    def df(self, terms: Indices) -> Scores:
        return np.asarray(self._df[self.patterns[terms]])

    def rank(
        self, method: MethodLike, params: Mapping[str, Any] | None = None, per_class: bool = False
    ) -> "Ranking":
        builtin, is_multiclass = check_score(method, params), len(self.table.classes) > 2
        if self.table.labelled or builtin not in (METHODS["df"], None):
            self.table.require_two_classes()
        if builtin is None:
            assert callable(method)
            scores = self._own_scores(method, params or {}, per_class and is_multiclass)
            return Ranking(self, method, None, scores, per_class)
        f = self._frequencies
        if is_multiclass and (builtin.two_class or per_class):
            f = f.against_rest(self._favoured_by_pattern(method).astype(np.intp))
        return Ranking(self, method, builtin, builtin.function(f, **params or {}), per_class)

    def _favoured_by_pattern(self, method: MethodLike) -> Classes:
        builtin = METHODS.get(method.lower()) if isinstance(method, str) else None
        rate = builtin.rate if builtin else share_of_documents
        if rate not in self._favoured:
            dtype = np.min_scalar_type(len(self.table.classes))
            self._favoured[rate] = np.argmax(rate(self._frequencies), axis=0).astype(dtype)
        return self._favoured[rate]

    def _own_scores(
        self, method: Callable[..., ArrayLike], params: Mapping[str, Any], against_rest: bool
    ) -> Scores:
        table = self.table
        if not against_rest:
            return _checked(method(self._as_counts(table), **params), table.n_terms)
        arrays = {name: getattr(table, name) for name in ("n_docs", "df", "tf")}
        totals = {name: values.sum(axis=0) for name, values in arrays.items()}
        scores, favoured = np.empty(table.n_terms), self.favoured(method)
        for number in range(len(table.classes)):
            split: dict[str, Any] = {
                name: np.stack([totals[name] - values[number], values[number]])
                for name, values in arrays.items()
            }
            counts = self._as_counts(replace(table, classes=np.array([False, True]), **split))
            own = _checked(method(counts, **params), table.n_terms)
            np.copyto(scores, own, where=favoured == number)
        return scores


@dataclass(frozen=True)
class Ranking:
    """One method's scores: of each pattern if it is built in, and otherwise of each term."""

    _ranker: Ranker
    _method: MethodLike
    _builtin: Method | None
    _scores: Scores
    _per_class: bool

    def scores(self, terms: Indices | slice = slice(None)) -> Scores:
        return self._by_term(self._scores, terms)

    def best(self, k: int) -> tuple[Indices, Scores]:
        """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix."""
        k, builtin = checks.whole_number("k", k), self._builtin
        keys = self._scores if builtin and builtin.lowest_is_best else -self._scores
        # NaN ranks last, even after an infinite key.
        keys = np.minimum(_rounded(keys) if builtin else keys, np.finfo(np.float64).max)
        keys = self._by_term(np.where(np.isnan(keys), np.inf, keys))
        n_classes = len(self._ranker.table.classes)
        if self._per_class or (builtin and builtin.two_class and n_classes > 2):
            favoured = self._ranker.favoured(self._method)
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

    def _by_term(self, values: Scores, terms: Indices | slice = slice(None)) -> Scores:
        return values.take(self._ranker.patterns[terms]) if self._builtin else values[terms]

    def _lowest(self, keys: Scores, k: int, terms: Indices | None = None) -> Indices:
        """The ``k`` terms with the lowest keys. Ties go by higher DF, then by term."""
        cut = np.partition(keys, k - 1)[k - 1] if k < len(keys) else np.inf
        near = np.flatnonzero(keys <= cut)
        terms = near if terms is None else terms[near]
        return terms[np.lexsort((-self._ranker.df(terms), keys[near]))[:k]]


def top_columns(
    ranker: Ranker, method: MethodLike, best: Indices, scores: Scores
) -> dict[str, NDArray[Any]]:
    """The table that ``Counts.top`` shows for the terms ``best``."""
    table = ranker.table.take(best)
    favoured = table.classes[ranker.favoured(method, best)]
    columns = {"term": table.terms.strings(), "score": scores, "class": favoured}
    names = [str(label) for label in table.classes]
    if len(set(names)) < len(names):
        names = [repr(label) for label in table.classes]
    for prefix, counts in (("df", table.df), ("tf", table.tf)):
        columns |= {f"{prefix}_{name}": row for name, row in zip(names, counts, strict=True)}
    return columns


def _checked(returned: ArrayLike, n_terms: int) -> Scores:
    """What a user's function returned, as scores."""
    scores = np.asarray(returned, dtype=np.float64)
    if scores.shape != (n_terms,):
        raise ValueError(
            f"method returned an array of shape {scores.shape}, "
            f"but must give one number for each of the {n_terms:,} terms."
        )
    if n_terms and np.isnan(scores).all():
        raise ValueError("method returned NaN for every term, so it cannot rank them.")
    return scores


def _rounded(values: Scores) -> Scores:
    """To about 11 digits, so that a tie on paper is not broken by the order of additions."""
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 2.0**36), exponent - 36))
