"""``themes``, from its arguments to its table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...analyzer import Analyzer
from ...common import checks, resources
from ...common.labels import TooFewClassesError
from ...common.process_settings import one_blas_thread, paused_collector
from ...corpus import Corpus, file_set
from ...reading.options import LABEL
from ...reading.side import Column
from ..compared import ComparedTexts, Options, column_name
from ..contrasting import check_trends
from ..description import Row, describe
from ..result_types import Contrast, Finding, Theming
from ..results import Themes
from ..statistics.significance import FALSE_DISCOVERY_RATE, q_values
from ..statistics.trends import is_ordered, outcome_trend
from . import codebook as codebooks


def themes(
    X: Any,
    y: Any = None,
    *,
    k: int = 12,
    codebook: Any = None,
    outcome: Any = None,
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
) -> Themes:
    """Finds what each class's texts are about, how many say so, and what it costs.

    A theme is a named set of phrases, and counts the texts that hold any of them undenied. Groups
    that only restate the label, such as "worst, terrible", are set aside as verdicts.

    Parameters
    ----------
    X, y
        As for ``count``. With a ``codebook`` they need no labels.
    k : int, default 12
        The most themes to find for each class.
    codebook : dict, path or frame, optional
        Count these themes in every class, and find none. A dict maps each theme to its phrases, as
        ``find`` takes them. A table has the columns ``theme`` and ``phrase``.
    outcome : field name, or a column beside texts in memory, optional
        The numbers that ``impact`` is about. By default the rating, if ``relabel`` made every class
        of its numbers or ranges.
    within, source, near, near_any, window, fields, title, ngram_range, min_df, max_df
        As for ``contrast``.
    analyzer, n_jobs, memory_limit, progress
        As for ``count``.

    Returns
    -------
    Themes

    Examples
    --------
    >>> texts = ["So noisy", "Loud and dirty", "Not loud at all", "A dirty bath", "Noise, noise"]
    >>> found = themes(texts, codebook={"dirt": ["dirty"], "noise": ["nois*", "loud"]})
    >>> found.table[["theme", "documents", "share"]]
       theme  documents  share
    0  noise          3    0.6
    1   dirt          2    0.4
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
    given = None if codebook is None else codebooks.load(codebook, options.analyzer)
    may_be_rating = isinstance(X, Corpus) and file_set(X).regrouping
    column = LABEL if outcome is None and may_be_rating else outcome
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        extra = {} if column is None else {"outcome": column}
        try:
            texts = ComparedTexts(X, y, options, limits, extra, labelled=given is None)
        except TooFewClassesError as error:
            hint = " Or pass codebook= (--codebook), whose themes are counted without labels."
            raise ValueError(f"{error}{hint * (given is None)}") from None
        check_trends(texts, len(given) if given else 2 * k)
        name = texts.about.rating if outcome is None else column_name(outcome, "outcome")
        values = None if name is None else _numbers(texts, texts.columns["outcome"], name)
        with paused_collector():
            found = _count(texts, given) if given else _discover(texts, k)
        if values is not None and found.findings:
            found = found._replace(findings=_with_impact(texts, found.findings, values))
    verdicts = found.theming.verdicts if found.theming else ()
    means = {
        field: outcome_trend(
            values, texts.fields[field].codes, len(x.values), is_ordered(field, x.values)
        )
        for field, x in found.trends.items()
        if values is not None
    }
    return Themes(found._replace(theming=Theming(verdicts, name, bool(given), means)))


def _discover(texts: ComparedTexts, k: int) -> Contrast:
    # SciPy is slow to import, and a codebook may not need it.
    from .discovery import discover

    with one_blas_thread():
        found = discover(texts, k)
    # The intervals are plain ones, so that the saved codebook gives the same figures.
    rows, trends = describe(texts, [*found.themes, *found.verdicts], skip_denied=True)
    comparison, n = texts.comparison(found.n_tests, found.significant), len(found.themes)
    return Contrast(comparison, rows[:n], trends, None, texts.report, Theming(rows[n:]))


def _count(texts: ComparedTexts, codebook: codebooks.Codebook) -> Contrast:
    """Every theme in every class, each tested for being more or less common."""
    names, n_classes = list(codebook), len(texts.classes)
    sets = [*codebook.values(), *([x] for phrases in codebook.values() for x in phrases)]
    postings = texts.postings(sets, skip_denied=True)
    codebooks.warn_of_unmatched(codebook, [len(x) > 0 for x in postings[len(names) :]])
    del postings[len(names) :]
    class_ids = np.repeat(np.arange(n_classes), len(names))
    figures = texts.figures(class_ids.tolist(), postings * n_classes)
    p = np.minimum(2 * np.minimum(figures.p, figures.p_less), 1)
    q = q_values(p, len(p)) if n_classes > 1 else np.full(len(p), np.nan)
    excess = (figures.documents - figures.expected).round(6)
    rows = []
    for at in np.lexsort((-figures.documents, -excess, class_ids)).tolist():
        class_id, theme = divmod(at, len(names))
        phrases = tuple(codebook[names[theme]])
        rows.append(Row(class_id, phrases, float(q[at]), len(postings[theme]), names[theme]))
    findings, trends = describe(texts, rows, skip_denied=True)
    comparison = texts.comparison(len(p), class_ids[q < FALSE_DISCOVERY_RATE].tolist())
    return Contrast(comparison, findings, trends, None, texts.report)


def _numbers(texts: ComparedTexts, column: Column, name: str) -> NDArray[np.float64]:
    """Each row's outcome, and NaN where it has none or is not compared."""
    codes = np.where(texts.class_ids < 0, -1, column.codes)
    numbers = np.full(len(column.values) + 1, np.nan)
    used = np.flatnonzero(np.bincount(codes + 1)[1:])
    try:
        if column.values.dtype.kind in "mM":
            raise ValueError(f"it has {column.values[0]}")
        numbers[used] = column.values[used]
    except (TypeError, ValueError) as error:
        raise ValueError(f"The outcome {name!r} must be numbers ({error}).") from None
    if np.isinf(numbers).any() or np.isnan(numbers).all():
        raise ValueError(
            f"The outcome {name!r} is missing from all the compared texts, or infinite in one."
        )
    return numbers[codes]


def _with_impact(
    texts: ComparedTexts, rows: Sequence[Finding], outcome: NDArray[np.float64]
) -> list[Finding]:
    from .impact import impacts

    # A codebook's theme has a row in each class, and one impact.
    phrases = {row.phrase: row.variants for row in sorted(rows, key=lambda row: row.phrase)}
    postings = texts.postings(list(phrases.values()), skip_denied=True)
    with one_blas_thread():
        ends = impacts(outcome, texts.stratum_ids, postings, texts.limits)
    impact = dict(zip(phrases, map(tuple, ends.tolist()), strict=True))
    return [row._replace(impact=impact[row.phrase]) for row in rows]
