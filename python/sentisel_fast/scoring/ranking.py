"""From a table and a method to scores, and from scores to the best terms."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..common import checks, resources
from ..common.arrays import Indices, Scores
from .frequencies import SparseFrequencies
from .methods import MethodLike, check_score, default_method
from .patterns import Patterns
from .scores import BY_EVIDENCE, METHODS, Favour, Method
from .table import CountTable, Integers

Classes = NDArray[np.int32]
# In place of a class, for a term that favours none.
NO_CLASS = -1


class Ranker:
    """Ranks the terms of one table, by any number of methods. ``None`` is the default method.

    Built-in scores are computed once for each pattern of counts, which is far less work.
    ``as_counts`` turns a table into the ``Counts`` that a user's score function takes.
    """

    def __init__(
        self,
        table: CountTable,
        as_counts: Callable[[CountTable], Any],
        limits: _core.Limits | None = None,
    ) -> None:
        self.table, self._as_counts = table, as_counts
        self.limits = limits or resources.default_limits()
        self._favoured: dict[Favour, Classes] = {}

    @cached_property
    def pattern_df(self) -> Integers:
        return self.table.patterns.term_sums("df")

    def favoured(self, method: MethodLike | None, terms: Indices) -> Classes:
        """The position of the class that each of ``terms`` favours under ``method``."""
        favour, patterns = _favour_of(method), self.table.patterns
        if favour in self._favoured:
            return self._favoured[favour][patterns.term_patterns[terms]]
        patterns = self.table.take(terms).patterns
        classes = self._by_block(partial(self._choose_classes, favour), patterns)
        return classes[patterns.term_patterns]

    def favoured_by_pattern(self, method: MethodLike | None) -> Classes:
        if (favour := _favour_of(method)) not in self._favoured:
            choose = partial(self._choose_classes, favour)
            self._favoured[favour] = self._by_block(choose, self.table.patterns)
        return self._favoured[favour]

    def rank(
        self,
        method: MethodLike | None,
        params: Mapping[str, Any] | None = None,
        per_class: bool = False,
    ) -> "Ranking":
        n_classes, params = len(self.table.classes), params or {}
        method = default_method(n_classes) if method is None else method
        builtin = check_score(method, params)
        if self.table.labelled or builtin not in (METHODS["df"], None):
            self.table.require_two_classes()
        if builtin is None:
            assert callable(method)
            scores = self._custom_scores(method, params, per_class and n_classes > 2)
        elif builtin.two_class or (per_class and n_classes > 2):
            scores = self._scores_against_rest(builtin, params)
        else:
            scores = self._by_block(lambda f: builtin.function(f, **params), self.table.patterns)
        return Ranking(self, method, builtin, scores, per_class)

    def _by_block(
        self, function: Callable[[SparseFrequencies], NDArray[Any]], patterns: Patterns
    ) -> NDArray[Any]:
        frequencies = (SparseFrequencies(self.table, block) for block in patterns.blocks())
        if self.limits.threads == 1 or not patterns.is_large:
            return np.concatenate(list(map(function, frequencies)))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self.limits.threads) as pool:
            return np.concatenate(list(pool.map(function, frequencies)))

    def _choose_classes(self, favour: Favour, f: SparseFrequencies) -> Classes:
        """For each pattern, the class that ``favour`` picks among those above the corpus's rate."""
        block, n_patterns = f.block, len(f.block.lengths)
        # Among hundreds of small classes, one document stands out by chance.
        cells = np.flatnonzero(block.df > int(self.table.has_many_classes))
        patterns = block.each(np.arange(n_patterns)).take(cells)
        rates = favour.rate(f.of_cells(cells))
        above = np.flatnonzero(rates > favour.rate(f.pooled).take(patterns))
        cells, patterns, rates = cells.take(above), patterns.take(above), rates.take(above)
        pairs = f.against_rest(block.classes.take(cells), cells, patterns)
        evidence = favour.evidence(pairs)
        # A rate of one document says little, so its class must have the most evidence.
        enough = np.where(pairs.df[1] > 1, favour.enough, 1.0)
        rates *= evidence >= enough * _highest(evidence, patterns, n_patterns)
        best = np.flatnonzero(rates == _highest(rates, patterns, n_patterns))
        # Of equals the first class wins, as it does if no class is above the rest.
        classes = np.full(n_patterns, len(self.table.classes), dtype=np.int32)
        np.minimum.at(classes, patterns[best], block.classes[cells[best]].astype(np.int32))
        classes[classes == len(self.table.classes)] = NO_CLASS if self.table.has_many_classes else 0
        return classes

    def _scores_against_rest(self, method: Method, params: Mapping[str, Any]) -> Scores:
        """Of the favoured class or, with two classes, of the second."""
        n_patterns, favour = self.table.patterns.n_patterns, method.favour
        classes, must_choose = np.ones(n_patterns, dtype=np.int32), False
        if len(self.table.classes) > 2:
            classes, must_choose = self._favoured.get(favour, classes), favour not in self._favoured

        def score(f: SparseFrequencies) -> Scores:
            own = classes[f.block.patterns]
            if must_choose:
                # In the same pass, since choosing and scoring read the same sums.
                own[:] = self._choose_classes(favour, f)
            return method.function(f.against_rest(own, f.block.cells_of(own)), **params)

        scores = self._by_block(score, self.table.patterns)
        if must_choose:
            self._favoured[favour] = classes
        scores[classes == NO_CLASS] = np.inf if method.lowest_is_best else 0
        return scores

    def _custom_scores(
        self, method: Callable[..., ArrayLike], params: Mapping[str, Any], against_rest: bool
    ) -> Scores:
        # The copy frees its dense arrays when the function is done with them.
        table = replace(self.table, memory_limit=self.limits.memory_limit)
        if not against_rest:
            return _checked(method(self._as_counts(table), **params), table.n_terms)
        totals = table.n_docs.sum(), table.total_df(), table.total_tf()
        scores = np.full(table.n_terms, np.nan)
        favoured = self.favoured_by_pattern(method)[table.patterns.term_patterns]
        for number in np.unique(favoured[favoured != NO_CLASS]).tolist():
            counts: list[Any] = [table.n_docs[number], *table.of_class(number)]
            parts = zip(totals, counts, strict=True)
            n_docs, df, tf = (np.stack([whole - own, own]) for whole, own in parts)
            classes, patterns = np.array([False, True]), Patterns.from_dense(df, tf)
            split = replace(table, classes=classes, n_docs=n_docs, patterns=patterns)
            own = _checked(method(self._as_counts(split), **params), table.n_terms)
            np.copyto(scores, own, where=favoured == number)
        return scores


class Ranking:
    """One method's scores: of each pattern if it is built in, and otherwise of each term."""

    def __init__(
        self,
        ranker: Ranker,
        method: MethodLike,
        builtin: Method | None,
        scores: Scores,
        per_class: bool,
    ) -> None:
        self._ranker, self._method, self._builtin = ranker, method, builtin
        self._scores, self._per_class = scores, per_class

    def scores(self, terms: Indices | slice = slice(None)) -> Scores:
        patterns = self._ranker.table.patterns.term_patterns
        return self._scores[patterns[terms] if self._builtin else terms]

    def best(self, k: int) -> tuple[Indices, Scores]:
        """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix."""
        table, builtin = self._ranker.table, self._builtin
        k, n_classes = checks.whole_number("k", k), len(table.classes)
        takes_turns = bool(builtin and builtin.two_class and n_classes > 2)
        if not (self._per_class or takes_turns):
            best, _ = self._best_by_group(np.zeros_like(self._ranker.pattern_df), 1, k)
            return best, self.scores(best)
        # The terms that favour no class are a last group.
        groups = self._ranker.favoured_by_pattern(self._method) % (n_classes + 1)
        best, sizes = self._best_by_group(groups, n_classes + 1, k)
        best, classless = np.split(best, [sizes[:-1].sum()])
        if not self._per_class:
            # The classes take turns, or the middle ratings would get no terms.
            turns = np.arange(len(best)) - np.repeat(np.cumsum(sizes) - sizes, sizes)[: len(best)]
            # With many classes k may end within a turn, so its best terms go first.
            within = [self._keys(self.scores(best))] if table.has_many_classes else []
            best = np.append(best[np.lexsort([*within, turns])[:k]], classless)[:k]
        return best, self.scores(best)

    def _best_by_group(
        self, groups: NDArray[Any], n_groups: int, k: int
    ) -> tuple[Indices, Indices]:
        """Each group's ``k`` best terms, and how many it has. ``groups`` is by pattern."""
        ranker, groups = self._ranker, groups.astype(np.uint16)
        scored, df = ranker.table.patterns.term_patterns, ranker.pattern_df
        if not self._builtin:
            scored, df, groups = np.arange(len(scored), dtype=np.uint32), df[scored], groups[scored]
        k, keys = min(k, max(len(scored), 1)), self._keys(self._scores)
        return _core.best_terms(scored, keys, df, groups, n_groups, k, ranker.limits)

    def _keys(self, scores: Scores) -> Scores:
        """Lowest is best. NaN ranks last, even after an infinite score."""
        builtin = self._builtin
        keys = scores if builtin and builtin.lowest_is_best else -scores
        keys = np.minimum(_rounded(keys) if builtin else keys, np.finfo(np.float64).max)
        return np.where(np.isnan(keys), np.inf, keys)


def _favour_of(method: MethodLike | None) -> Favour:
    builtin = METHODS.get(method.lower()) if isinstance(method, str) else None
    return builtin.favour if builtin else BY_EVIDENCE


def _highest(values: Scores, groups: Indices, n_groups: int) -> Scores:
    """For each of ``values``, which are not negative, the highest in its group."""
    highest = np.zeros(n_groups)
    np.maximum.at(highest, groups, values)
    return highest.take(groups)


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
