"""From the chosen rows to findings: their figures, written forms, quotes and trends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Indices
from . import quotes
from .function_words import FunctionWords
from .phrases import Candidate, Row
from .result_types import Background, Finding, Quote, Trend
from .search import Search
from .statistics.ratios import Ratio, risk_ratio
from .statistics.strata import Strata
from .statistics.trends import Trends

# Passages are judged by the commonest terms. A sample of all terms is drawn, for a few classes.
_COMMON_TERMS, _TERMS_DRAWN, _CLASSES_DRAWN = 1500, 2500, 12
# The documents searched for each finding's quotes: as many as time allows, within these bounds.
_USUAL_SEARCHED, _FEWEST_SEARCHED, _MOST_SEARCHED = 6000, 10, 50
_MOST_QUOTES = 20


@dataclass(frozen=True)
class Describer:
    """``rows`` has each row with the position of its class."""

    search: Search
    strata: Strata
    function_words: FunctionWords
    rows: Sequence[tuple[int, Row]]

    def describe(self) -> tuple[list[Finding], dict[str, Trend], Background]:
        reviews, table = self.search.reviews, self.search.table
        trends = Trends(reviews.of_document, len(reviews.classes), reviews.lengths, reviews.fields)
        postings: dict[int, Indices] = {}
        ratios: dict[int, Ratio] = {}
        outside: dict[int, int] = {}
        columns = {at: row.phrase.column for at, (_, row) in enumerate(self.rows)}
        for at, holders in self.search.holders(columns):
            number = self.rows[at][0]
            is_inside = reviews.of_document[holders] == number
            sources = None if reviews.sources is None else reviews.sources[holders]
            ratios[at] = risk_ratio(self.strata, number, holders, is_inside, sources)
            outside[at] = int(np.count_nonzero(~is_inside))
            if reviews.fields:
                postings[at] = holders
        for at in sorted(postings):
            trends.add(self.rows[at][0], postings.pop(at))

        by_df = np.argsort(-table.total_df(), kind="stable")
        findings = []
        for at, (phrase, variants, found) in enumerate(self._wordings(by_df[:_COMMON_TERMS])):
            number, row = self.rows[at]
            size, documents = int(reviews.sizes[number]), row.phrase.documents
            shares = documents / size, outside[at] / (len(reviews) - size)
            kept = tuple(
                Quote(x.left, x.match, x.right, *reviews.origin(x.document), x.start, x.end)
                for x in found[:_MOST_QUOTES]
            )
            figures = documents, *shares, *ratios[at], row.phrase.q
            findings.append(Finding(number, phrase, *figures, variants, kept))
        return findings, trends.finish(), self._background(by_df)

    def _background(self, by_df: Indices) -> Background:
        """Terms at ever wider steps down ``by_df``, so that common and rare ones both show."""
        ranks = np.unique(np.geomspace(1, len(by_df) + 1, _TERMS_DRAWN).astype(np.intp) - 1)
        table = self.search.table.take(by_df[ranks[ranks < len(by_df)]])
        numbers = {number for number, _ in self.rows}
        largest = sorted(numbers, key=lambda c: (-table.n_docs[c], c))[:_CLASSES_DRAWN]
        by_class = {number: table.of_class(number)[0] for number in sorted(largest)}
        return Background(table.total_df(), by_class)

    def _wordings(
        self, common: Indices
    ) -> Iterator[tuple[str, tuple[str, ...], list[quotes.Occurrence]]]:
        """For each row: its phrase and its variants as they are written, and its passages."""
        if not self.rows:
            return
        n = min(max(_USUAL_SEARCHED // len(self.rows), _FEWEST_SEARCHED), _MOST_SEARCHED)
        main = [(number, row.phrase) for number, row in self.rows]
        folded = [(number, x) for number, row in self.rows for x in row.folded]
        found = self._occurrences(main, n, context=True)
        variants = iter(self._occurrences(folded, n // 4, context=False))

        terms = np.union1d(common, [phrase.column for _, phrase in main + folded])
        judge = quotes.Judge(self.search, terms, self.function_words)
        sentences = [list(map(quotes.in_sentence, own)) for own in found]
        ranked = judge.best_first(sentences, [number for number, _ in main])
        for (_, row), own, passages in zip(self.rows, found, ranked, strict=True):
            phrase = quotes.written_form(row.phrase, own)
            forms = dict.fromkeys(quotes.written_form(x, next(variants)) for x in row.folded)
            yield phrase, tuple(form for form in forms if form != phrase), passages

    def _occurrences(
        self, phrases: Sequence[tuple[int, Candidate]], n: int, context: bool
    ) -> list[list[quotes.Occurrence]]:
        """In up to ``n`` documents of each phrase's class, no two of which have one source."""
        reviews, documents = self.search.reviews, []
        for number, phrase in phrases:
            own = phrase.holders + reviews.starts[number]
            if reviews.sources is not None:
                own = own[np.sort(np.unique(reviews.sources[own], return_index=True)[1])]
            documents.append(own[:n])
        return quotes.occurrences(self.search, [x for _, x in phrases], documents, context)
