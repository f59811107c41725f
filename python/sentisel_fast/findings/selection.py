"""Tests every term in every class, and makes each class's rows of the best that pass."""

from collections.abc import Iterator

import numpy as np

from ..common.arrays import Indices
from .function_words import FunctionWords
from .phrases import Candidate, Folder, Row
from .search import Search
from .statistics.expectation import Counted
from .statistics.significance import FALSE_DISCOVERY_RATE, Discoveries, Tallies, q_values
from .statistics.strata import Strata

# With millions of documents, even what is left of length within a band would be significant.
_LEAST_RATIO = 1.3
# Most of the best n-grams repeat one another, so a class's rows are made from many more.
_CANDIDATES_PER_ROW = 40
_FEWEST_PER_ROW, _USUAL_CANDIDATES = 8, 20_000
_MOST_ROUNDS = 3
# The documents of a class on which phrases are compared, and the fewest that each phrase keeps.
_SAMPLE, _FEWEST_KEPT = 100_000, 200


class Selection:
    """The pairs of a term and a class that are significant, by class and then best first."""

    def __init__(self, search: Search, strata: Strata, counted: Counted) -> None:
        self.search, self.strata = search, strata
        table, columns, classes, tallies = counted
        # A term that is only in strata of its own class is as expected, but for rounding.
        above = np.flatnonzero(tallies.observed > tallies.expected + 1e-9 * tallies.total)
        tallies = tallies.take(above)
        self.n_tests = table.n_terms * len(table.classes)
        self._discoveries = found = Discoveries(tallies, self.n_tests)
        self.n_significant = len(found.pairs)

        is_large = tallies.take(found.pairs).ratios() >= _LEAST_RATIO
        pairs, p = found.pairs[is_large], found.p[is_large]
        evidence = tallies.take(pairs).evidence()
        columns, classes = columns[above[pairs]], classes[above[pairs]]
        order = np.lexsort((columns, -evidence.round(6), classes))
        self._columns, self._classes = columns[order], classes[order]
        self._evidence, self._p, self._q = evidence[order], p[order], found.q_of(p[order])
        self._starts = np.searchsorted(self._classes, range(len(table.classes) + 1))

    def rows(self, k: int, function_words: FunctionWords) -> list[tuple[int, Row]]:
        """Each with its class. One that is left short of ``k`` goes on to more candidates."""
        sizes = self.search.reviews.sizes
        per_row = np.clip(
            _USUAL_CANDIDATES // (k * len(sizes)), _FEWEST_PER_ROW, _CANDIDATES_PER_ROW
        )
        available, taken, wanted = np.diff(self._starts), 0, int(per_row) * max(k, 10)
        pools: list[list[Candidate]] = [[] for _ in sizes]
        rows: list[list[Row]] = [[] for _ in sizes]
        for _ in range(_MOST_ROUNDS):
            short = [c for c, own in enumerate(rows) if len(own) < k and available[c] > taken]
            if not short:
                break
            ranks = (self._starts[c] + np.arange(taken, min(wanted, available[c])) for c in short)
            for number, candidate in self._candidates(np.concatenate([*ranks]), function_words):
                pools[number].append(candidate)
            for number in short:
                pools[number].sort(key=lambda x: (-round(x.evidence, 6), x.column))
                sample = min(int(sizes[number]), _SAMPLE)
                rows[number] = Folder(pools[number], function_words, sample).rows(k)
            taken, wanted = wanted, 5 * wanted
        return self._standing_once(rows)

    def _standing_once(self, rows: list[list[Row]]) -> list[tuple[int, Row]]:
        """The rows that also pass when each counts as one discovery.

        The many n-grams of one true phrase are all discoveries, which lowers the bar for the rest.
        A false discovery among thirty n-grams could then be one of two rows.
        """
        p = np.sort([row.phrase.p for own in rows for row in own])
        highest = p[q_values(p, self.n_tests) < FALSE_DISCOVERY_RATE].max(initial=-1)
        return [(c, row) for c, own in enumerate(rows) for row in own if row.phrase.p <= highest]

    def _candidates(
        self, pairs: Indices, function_words: FunctionWords
    ) -> Iterator[tuple[int, Candidate]]:
        """Each of ``pairs`` that also passes by sources, with its class."""
        reviews, columns = self.search.reviews, self._columns[pairs]
        terms = self.search.table.terms.take(columns).strings()
        is_phrases = self.search.ngram_range[1] > 1
        all_words = [tuple(term.split(" ") if is_phrases else [term]) for term in terms]
        roots = function_words.roots(all_words)
        for at, holders in self.search.holders(dict(enumerate(columns.tolist()))):
            pair = pairs[at]
            number, evidence = int(self._classes[pair]), self._evidence[pair]
            p, q = self._p[pair], self._q[pair]
            own = holders[reviews.inside(holders, number)] - reviews.starts[number]
            if reviews.sources is not None:
                by_source = self._by_source(reviews.sources[holders], holders, number)
                evidence = min(evidence, by_source.evidence()[0])
                p = max(p, by_source.p_values()[0])
                q = self._discoveries.q_of(np.array([p]))[0]
            if q < FALSE_DISCOVERY_RATE:
                kept = own[: max(own.searchsorted(_SAMPLE), _FEWEST_KEPT)].copy()
                figures = len(own), float(evidence), float(p), float(q)
                yield number, Candidate(int(columns[at]), all_words[at], roots[at], *figures, kept)

    def _by_source(self, sources: Indices, holders: Indices, number: int) -> Tallies:
        """The tallies when each source counts once for the term in each class."""
        _, places, repeats = np.unique(sources, return_inverse=True, return_counts=True)
        strata = self.strata.of_document[holders]
        shares = self.strata.class_sizes(strata, number) / self.strata.sizes[strata]
        observed = len(np.unique(places[self.search.reviews.inside(holders, number)]))
        expected = min((shares / repeats[places]).sum(), len(repeats))
        return Tallies(*np.array([[observed], [expected], [len(repeats)]], dtype=np.float64))
