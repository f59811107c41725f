"""``contrast``, from its arguments to its findings."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..analyzer import Analyzer
from ..common import checks, resources
from ..common.process_settings import paused_collector
from ..reading.side import ambiguous_date
from .candidates import candidates, with_plain_forms
from .compared import ComparedTexts, Options
from .description import Row, describe
from .merging import significant_rows
from .result_types import Contrast
from .results import Findings
from .statistics.figures import selective_z

# Most of the best n-grams repeat one another, so a class's rows are made from many more: its part
# of the first number, within the next two. Only a `k` above the last asks for more.
_ALL_NGRAMS, _FEWEST_NGRAMS, _MOST_NGRAMS, _USUAL_ROWS = 20_000, 200, 1200, 100
_DEFAULT_K = 20
# Of findings × values. Each cell of a trend takes twelve bytes.
_MOST_TREND_CELLS = 25_000_000


def contrast(
    X: Any,
    y: Any = None,
    *,
    k: int = _DEFAULT_K,
    ngram_range: tuple[int, int] = (1, 4),
    within: Any = None,
    source: Any = None,
    near: str | None = None,
    near_any: Iterable[str] | None = None,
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

    Boilerplate and copies are left out, and texts are compared with those of like length. A phrase
    is shown only if chance cannot explain it, at a false discovery rate of 5%.

    Parameters
    ----------
    X, y
        As for ``count``. They are read once, so a generator or a pipe will do.
    k : int, default 20
        The most findings for each class.
    ngram_range : (int, int), default (1, 4)
        The fewest and the most tokens of the n-grams that are tested. A phrase may grow longer.
    within : field name, or a column beside texts in memory, optional
        Compare only texts with the same value of this, such as the product.
    source : field name, or a column beside texts in memory, optional
        Who wrote each text. A phrase must also pass when each source counts once.
    near : str, optional
        Compare only the words around this phrase, in the texts that hold it.
    near_any : list of str, optional
        The same for several phrases.
    window : int, default 5
        The tokens on each side of such a phrase, as far as its sentence goes.
    fields : field names, or a mapping of names to columns
        Those to keep trends for, such as ``"date:year"``.
    title : str, optional
        The heading of the page and the picture.
    min_df : int or float, optional
        By default 5 texts, or one in 2,000 of the smallest class if that is more.
    analyzer, max_df, n_jobs, memory_limit, progress
        As for ``count``.

    Returns
    -------
    Findings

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
    k = checks.whole_number("k", k)
    options = Options.of(
        analyzer,
        near,
        near_any,
        fields,
        ngram_range=ngram_range,
        within=within,
        source=source,
        window=window,
        min_df=min_df,
        max_df=max_df,
        title=title,
    )
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        texts = ComparedTexts(X, y, options, limits)
        check_trends(texts, k)
        n_ngrams = min(max(_ALL_NGRAMS // len(texts.classes), _FEWEST_NGRAMS), _MOST_NGRAMS)
        with paused_collector():
            found = candidates(texts, min(n_ngrams * max(k, _USUAL_ROWS) // _USUAL_ROWS, 2**31))
            rows = significant_rows(with_plain_forms(texts, found), texts.language)
            z = selective_z(len(_first(rows, _DEFAULT_K)), found.n_tests)
            findings, trends = describe(texts, _first(rows, k), z)
    comparison = texts.comparison(found.n_tests, [row.class_id for row in rows])
    return Findings(Contrast(comparison, findings, trends, found.background, texts.report))


def _first(rows: Sequence[Row], k: int) -> list[Row]:
    by_class = itertools.groupby(rows, lambda row: row.class_id)
    return [row for _, own in by_class for row in list(own)[:k]]


def check_trends(texts: ComparedTexts, k: int) -> None:
    """Refuses a field with too many values for ``k`` rows of each class, or in no sure order."""
    for field, column in texts.fields.items():
        if doubtful := ambiguous_date(column.values):
            raise ValueError(
                f"The dates in {field!r}, such as {doubtful}, could be day-first or month-first. "
                f"Follow {field}:day or {field}:month, and pass dayfirst=True (--dayfirst) or "
                "dayfirst=False (--no-dayfirst) for the file."
            )
        if len(column.values) * len(texts.classes) * min(k, 1000) > _MOST_TREND_CELLS:
            raise ValueError(
                f"{field!r} has {len(column.values):,} values, too many to keep a trend for each "
                f"finding: classes × k × values may be {_MOST_TREND_CELLS:,} at most. Use a "
                "coarser field, such as date:month, or a lower k."
            )
