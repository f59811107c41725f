"""What ``contrast`` and ``themes`` found, as plain values that need no text or file."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..report import Report


class Quote(NamedTuple):
    """About a sentence of a document, as it was given, cut around one occurrence of a phrase."""

    left: str
    match: str
    right: str
    file: str | None
    row: int
    # Of the match, in the whole document.
    start: int
    end: int
    # The document's value, or None, in each field that has a trend, in the order of the trends.
    fields: tuple[Any, ...] = ()


class Finding(NamedTuple):
    """A set of phrases in one class: a finding of ``contrast``, a theme or a verdict.

    Its figures count the texts that hold any of the phrases. With one class, only ``documents``
    and ``share`` are known, and the others are NaN.
    """

    # The position of its class among the classes.
    number: int
    # Its name.
    phrase: str
    documents: int
    share: float
    share_rest: float
    ratio: float
    ratio_low: float
    ratio_high: float
    q: float
    # A finding's other phrases, or all of a theme's, commonest first.
    variants: tuple[str, ...]
    # The best first. A theme of a codebook may have none.
    quotes: tuple[Quote, ...]
    # How the mean outcome would change without a theme, and the ends of the 95% interval.
    impact: tuple[float, float, float] | None = None


class Trend(NamedTuple):
    """Documents by the values of one field, which are the columns of each array."""

    values: list[Any]
    # A row for each class.
    sizes: NDArray[np.int64]
    # A row for each finding, and then for each verdict: the documents that hold it in its class,
    # and in the others.
    inside: NDArray[np.int32]
    outside: NDArray[np.int32]
    # How many of all the documents would hold it if only their length mattered, and its direction.
    # The results of 0.2.0 have neither.
    expected: NDArray[np.float32] | None = None
    directions: list[str] | None = None


class OutcomeTrend(NamedTuple):
    """The mean outcome by the values of one field. It is NaN where no text has an outcome."""

    sizes: NDArray[np.int64]
    means: NDArray[np.float64]
    # Half of each mean's 95% interval.
    margins: NDArray[np.float64]
    direction: str


class Background(NamedTuple):
    """A sample of all the terms, among which the findings are drawn."""

    # The documents that hold each: in all, and in each of the few classes that are drawn.
    total: NDArray[np.int64]
    by_class: dict[int, NDArray[np.int64]]


class Comparison(NamedTuple):
    """What was compared with what."""

    # Texts without labels are the one class "all".
    classes: list[Any]
    # The texts that count in each class.
    sizes: list[int]
    within: str | None
    source: str | None
    near: str | tuple[str, ...] | None
    window: int
    # The texts that had one of another class, of like length and the same `within`, to go beside.
    comparable: int
    # The pairs of a term and a class that were tested, and those that were significant.
    n_tests: int
    n_significant: int
    # Whether the analyzer took tags and entities for markup.
    html: bool
    title: str | None = None
    # The filter, as in "rating ≤ 2", and what a class is, as in {"ours": "product 148598"}.
    conditions: tuple[str, ...] = ()
    definitions: Mapping[Any, str] | None = None
    # The name of the language whose function words were used, if the user gave none.
    detected_language: str | None = None
    # Fields that look like products, though `within` was not given.
    unadjusted: tuple[str, ...] = ()
    # The commonest passages that were left out as boilerplate, each with its number of texts.
    boilerplate: tuple[tuple[str, int], ...] = ()
    # The classes, by position, in which some term was significant. None if that is not known.
    significant_classes: tuple[int, ...] | None = None


class Theming(NamedTuple):
    """What themes have, and other findings do not."""

    verdicts: Sequence[Finding] = ()
    # The name of the numbers that `impact` is about.
    outcome: str | None = None
    # Whether the themes were given, so that each has a row in every class.
    is_codebook: bool = False
    # With an outcome, one for each field that has a trend.
    outcome_trends: Mapping[str, OutcomeTrend] = {}


class Contrast(NamedTuple):
    """All of it. The findings are in order of class, and then best first."""

    comparison: Comparison
    findings: Sequence[Finding]
    trends: Mapping[str, Trend]
    background: Background | None
    report: Report
    theming: Theming | None = None

    @property
    def rows(self) -> list[Finding]:
        """The findings and then the verdicts, as a trend numbers them."""
        return [*self.findings, *(self.theming.verdicts if self.theming else ())]
