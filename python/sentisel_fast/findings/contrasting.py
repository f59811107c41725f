"""``contrast``, from its arguments to its findings."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .. import _core
from ..analyzer import Analyzer, as_analyzer, compiled, require_words
from ..common import checks, resources
from ..counting.documents import Reading
from ..counting.tokenized import Tokenized
from ..scoring.table import CountTable
from .concordance.query import phrase_tokens
from .description import Describer
from .function_words import FunctionWords
from .near_copies import near_copies
from .phrases import Row
from .result_types import Comparison, Contrast
from .results import Findings
from .reviews import Reviews, Roles
from .search import Search
from .selection import Selection
from .statistics.expectation import count_by_cell
from .statistics.strata import Strata

# By default a term needs this many documents, and one in so many of the smallest class.
_LEAST_DF, _DOCUMENTS_PER_DF = 5, 20_000
# Of findings × values. Each cell of a trend takes eight bytes.
_MOST_TREND_CELLS = 25_000_000
# What stays in memory throughout: some of the texts, and each one's class, length and origin.
_SHARE_OF_TEXTS, _BYTES_PER_DOCUMENT = 1 / 16, 170
# Of what is left. With a class for each cell, a count's patterns take much of the remainder.
_SHARE_OF_COUNT = 0.8
# Counts after the first, each without the near-copies that the one before brought to light.
_MOST_RECOUNTS = 2


def contrast(
    X: Any,
    y: Any = None,
    *,
    k: int = 20,
    ngram_range: tuple[int, int] = (1, 4),
    within: Any = None,
    source: Any = None,
    near: str | None = None,
    window: int = 5,
    fields: Iterable[str] | Mapping[str, Any] = (),
    title: str | None = None,
    analyzer: Analyzer | str = "review",
    min_df: float | None = None,
    max_df: float = 1.0,
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> Findings:
    """Finds the phrases that set each class apart from all the others.

    Each different text counts once in its class, and is compared only with texts of like length.
    A phrase is shown only if chance cannot explain it, at a false discovery rate of 5%.

    Parameters
    ----------
    X, y
        As for ``count``. They are read once, so a generator or a pipe will do.
    k : int, default 20
        The most findings for each class.
    within : field name, or a column beside texts in memory, optional
        Compare only texts with the same value of this, such as the product.
    source : field name, or a column beside texts in memory, optional
        Who wrote each text. A phrase must also pass when each source counts once.
    near : str, optional
        Compare only the ``window`` tokens on each side of this phrase, in the texts that hold it.
    fields : field names, or a mapping of names to columns
        Those to keep trends for, such as ``"date:year"``.
    title : str, optional
        The heading of the page and the picture.
    min_df : int or float, optional
        By default 5 texts, or one in 20,000 of the smallest class if that is more.
    analyzer, ngram_range, max_df, n_jobs, memory_limit, progress
        As for ``count``.

    Examples
    --------
    >>> notes = ["The bed had bugs", "The bed was soft", "The room was small", "The room was big"]
    >>> texts = [f"Night {night}. {note}." for night in range(100, 130) for note in notes]
    >>> found = contrast(texts, ["bad", "good", "bad", "good"] * 30, k=2)
    >>> found.table[["class", "phrase", "share", "share_rest"]]
      class              phrase  share  share_rest
    0   bad    the bed had bugs    0.5         0.0
    1   bad  the room was small    0.5         0.0
    2  good    the bed was soft    0.5         0.0
    3  good    the room was big    0.5         0.0
    """
    k, window = checks.whole_number("k", k), checks.whole_number("window", window)
    analyzer, ngram_range = as_analyzer(analyzer), checks.ngram_range(ngram_range)
    require_words(analyzer, "contrast")
    checks.df_range(1 if min_df is None else min_df, max_df, 0)
    roles, whole = Roles.of(within, source, fields), compiled(analyzer)
    windows = None if near is None else whole.near(phrase_tokens(near, analyzer, "near"), window)
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        reviews = Reviews(X, y, roles, whole, windows, resources.keeping(limits, _SHARE_OF_TEXTS))
        limits = _left_for_counting(limits, reviews)
        if len(reviews.classes) < 2:
            only = reviews.classes.tolist()
            holders = f"only those of {only[0]!r} do" if len(reviews) else "none does"
            raise ValueError(
                f"near={near!r} needs texts of two classes that hold it, but {holders}."
            )
        _check_trends(reviews, k)
        if min_df is None:
            min_df = max(_LEAST_DF, int(reviews.sizes.min()) // _DOCUMENTS_PER_DF)
        wanted = checks.df_range(min_df, max_df, len(reviews))

        def count(reading: Reading) -> CountTable:
            tokenized = Tokenized(reading, analyzer, ngram_range, limits, core=windows)
            return tokenized.count_within(wanted).table

        def select() -> Selection:
            strata = Strata(reviews.of_document, reviews.lengths, reviews.within)
            counted = count_by_cell(reviews, strata.cells(), count)
            search = Search(reviews, counted.table, windows or whole, whole, ngram_range, limits)
            return Selection(search, strata, counted)

        function_words = FunctionWords(analyzer)
        selection, rows = _without_near_copies(select, k, function_words)
        describer = Describer(selection.search, selection.strata, function_words, rows)
        findings, trends, background = describer.describe()
    comparison = Comparison(
        classes=reviews.classes.tolist(),
        sizes=reviews.sizes.tolist(),
        within=roles.name("within"),
        source=roles.name("source"),
        near=near if near is None or isinstance(near, str) else " ".join(near),
        window=window,
        comparable=selection.strata.comparable(),
        n_tests=selection.n_tests,
        n_significant=selection.n_significant,
        html=analyzer.html,
        title=title,
    )
    return Findings(Contrast(comparison, findings, trends, background, reviews.report))


def _without_near_copies(
    select: Callable[[], Selection], k: int, function_words: FunctionWords
) -> tuple[Selection, list[tuple[int, Row]]]:
    """The rows once near-copies count as one text. Any that still come from them are left out."""
    recounts = 0
    while True:
        selection = select()
        rows = selection.rows(k, function_words)
        copies = near_copies(selection.search, rows)
        if not copies or recounts == _MOST_RECOUNTS:
            return selection, [row for at, row in enumerate(rows) if at not in copies]
        selection.search.reviews.drop_copies(np.concatenate([*copies.values()]))
        # The next count needs its memory.
        del selection
        recounts += 1


def _left_for_counting(limits: _core.Limits, reviews: Reviews) -> _core.Limits:
    kept, allowed = _BYTES_PER_DOCUMENT * len(reviews), limits.memory_limit
    what = f"Comparing {len(reviews):,} texts"
    resources.require(2 * kept, allowed, what, "Raise memory_limit, or pass fewer texts.")
    return resources.share(limits, _SHARE_OF_COUNT * (1 - _SHARE_OF_TEXTS - kept / allowed))


def _check_trends(reviews: Reviews, k: int) -> None:
    for field, column in reviews.fields.items():
        if len(column.values) * len(reviews.classes) * min(k, 1000) > _MOST_TREND_CELLS:
            raise ValueError(
                f"{field!r} has {len(column.values):,} values, too many to keep a trend for each "
                f"finding: classes × k × values may be {_MOST_TREND_CELLS:,} at most. Use a "
                "coarser field, such as date:month, or a lower k."
            )
