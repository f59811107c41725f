"""From documents to counts."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, as_analyzer, compiled
from ..common import checks, labels, resources
from ..common.checks import DfRange
from ..counts import Counts, require_terms
from ..report import Report
from ..scoring.patterns import Patterns
from ..scoring.table import CountTable
from .documents import Reading, open_documents


def count(
    X: Any,
    y: Any = None,
    *,
    analyzer: Analyzer | str = "review",
    ngram_range: tuple[int, int] = (1, 1),
    min_df: float = 1,
    max_df: float = 1.0,
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> Counts:
    """Counts each term's documents and occurrences in each class, exactly.

    Parameters
    ----------
    X : Corpus, iterable of str, or a NumPy, pandas, Polars or Arrow column
        The documents. A missing text is an empty document; a list of str is taken as tokens.
    y : list or column, optional
        A label for each document. A ``Corpus`` brings its own.
    analyzer : Analyzer or the name of a preset
    ngram_range : (int, int)
        The fewest and the most words in a term, or characters under ``"char"`` and ``"char_wb"``.
    min_df, max_df : int or float
        Keep terms in at least and at most this many documents. A float is a share of them.
    n_jobs : int
        Threads. -1 uses every core.
    memory_limit : int or str, optional
        Bytes, or a size such as ``"2GB"``. Past it, work goes to temporary files. The default is
        70% of the memory available.
    progress : bool, optional
        Show a bar if the work lasts.

    Returns
    -------
    Counts
        Terms in code-point order, and classes in sorted order.

    Examples
    --------
    >>> counts = count(["Good, good lamp", "Bad lamp"], ["pos", "neg"])
    >>> counts.terms.tolist(), counts.classes.tolist()
    (['bad', 'good', 'lamp'], ['neg', 'pos'])
    >>> counts.df.tolist(), counts.tf.tolist()
    ([[1, 0, 1], [0, 1, 1]], [[1, 0, 1], [0, 2, 1]])
    """
    checks.df_range(min_df, max_df, 0)
    settings = as_analyzer(analyzer), checks.ngram_range(ngram_range)
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        tokenized = Tokenized(open_documents(X, y), *settings, limits)
        return tokenized.last_use().count(min_df, max_df)


class Tokenized:
    """A corpus after its one pass through the analyzer. It can be used any number of times.

    With ``keep`` its rows stay as word ids, in memory or on disk, for matrices, training rows and
    other passes. N-grams imply that, and so do ``text``, which keeps the text for quotes, and
    ``boundaries``, which keeps the ends of clauses, lines and fields. A row's id is its position.
    """

    def __init__(
        self,
        reading: Reading,
        analyzer: Analyzer,
        ngram_range: tuple[int, int],
        limits: _core.Limits,
        keep: bool = False,
        *,
        text: bool = False,
        boundaries: bool = False,
    ) -> None:
        self.analyzer, self.ngram_range, self.limits = analyzer, ngram_range, limits
        core, self._lengths = compiled(analyzer).for_ngrams(ngram_range)
        kept = {"keep": keep, "text": text, "boundaries": boundaries}
        phrases = self._lengths[1] > 1
        self.corpus = _core.TokenizedCorpus(reading.input, core, limits, phrases=phrases, **kept)
        names, report = reading.finish()
        sizes = self.corpus.n_docs
        # For each class number of the input, its position among the sorted classes.
        self.classes, self.positions = labels.sort((names or [labels.UNLABELLED])[: len(sizes)])
        self.labelled = reading.labelled
        self.n_docs = np.zeros(len(sizes), dtype=np.int64)
        self.n_docs[self.positions] = sizes
        self.report = report or Report(sum(sizes), sum(sizes))
        self.side = reading.side() if reading.side else None

    def with_classes(
        self, class_ids: NDArray[np.integer[Any]], classes: NDArray[Any] | None = None
    ) -> Self:
        """The same rows, each with a position in other ``classes``, or -1 to leave it out."""
        view = copy(self)
        view.classes = np.arange(class_ids.max(initial=0) + 1) if classes is None else classes
        view.positions, view.labelled = list(range(len(view.classes))), True
        view.corpus = self.corpus.with_classes(class_ids.astype(np.uint32), len(view.classes))
        view.n_docs = np.array(view.corpus.n_docs, dtype=np.int64)
        return view

    def with_corpus(self, masked: _core.TokenizedCorpus) -> Self:
        """The same rows and classes, with the words of a corpus derived from this one."""
        view = copy(self)
        view.corpus = masked
        return view

    def last_use(self) -> Self:
        """Lets the next count, matrix or training rows free the word ids as they are made."""
        self.corpus.last_use()
        return self

    def count(
        self, min_df: float = 1, max_df: float = 1.0, class_min_df: Mapping[int, int] = {}
    ) -> Counts:
        """The counts, or an error that names the reason why there are none.

        ``class_min_df`` gives some positions in ``classes`` a DF that keeps a term by itself.
        """
        if self.corpus.n_words == 0:
            # Then neither pruning nor the n-grams' length is to blame.
            require_terms(replace(self.count_within(DfRange(0, 2**63)), ngram_range=(1, 1)), 1, 1.0)
        wanted = checks.df_range(min_df, max_df, int(self.n_docs.sum()))
        return require_terms(self.count_within(wanted, class_min_df), min_df, max_df)

    def count_within(self, wanted: DfRange, class_min_df: Mapping[int, int] = {}) -> Counts:
        """The counts of the terms whose DF is ``wanted``, even if there are none."""
        numbers = np.argsort(self.positions).tolist()
        terms, arrays = self.corpus.count(
            self._lengths,
            wanted,
            self.positions,
            self.limits,
            class_min_df=[(numbers[at], least) for at, least in class_min_df.items()],
        )
        kept = wanted if wanted.prunes(int(self.n_docs.sum())) else None
        patterns = Patterns(*arrays)
        table = CountTable(terms, self.classes, self.n_docs, patterns, kept, self.labelled)
        return Counts(table, self.report, self.analyzer, self.ngram_range)

    def class_ids(self) -> NDArray[np.int32]:
        """Each row's position in ``classes``, or -1 if it is not counted."""
        numbers = self.corpus.classes(self.limits)
        positions = np.array([*self.positions, -1], dtype=np.int32)
        return positions[np.minimum(numbers, len(self.positions), out=numbers)]

    def digests(self) -> NDArray[np.uint64]:
        """Equal for rows with the same words in the same order. This is what a repeat means."""
        return self.corpus.digests(self.limits)

    def lengths(self) -> NDArray[np.uint32]:
        """Each row's number of words."""
        return self.corpus.lengths(self.limits)

    def texts(self, rows: NDArray[np.integer[Any]]) -> _core.Input:
        """The kept text of ascending ``rows``. A text's class is its position among them."""
        return self.corpus.texts(rows.astype(np.uint32))
