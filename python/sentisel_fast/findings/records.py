"""What a contrast found, as plain values. Pickles of ``Findings`` name these classes."""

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


class Finding(NamedTuple):
    # The position of its class among the classes.
    number: int
    phrase: str
    documents: int
    share: float
    share_rest: float
    ratio: float
    ratio_low: float
    ratio_high: float
    q: float
    variants: tuple[str, ...]
    # The best first.
    quotes: tuple[Quote, ...]


class Trend(NamedTuple):
    """Documents by the values of one field, which are the columns of each array."""

    values: list[Any]
    # A row for each class.
    sizes: NDArray[np.int64]
    # A row for each finding: the documents that hold it in its class, and in the others.
    inside: NDArray[np.int32]
    outside: NDArray[np.int32]


class Background(NamedTuple):
    """A sample of all the terms, among which the findings are drawn."""

    # The documents that hold each: in all, and in each of the few classes that are drawn.
    total: NDArray[np.int64]
    by_class: dict[int, NDArray[np.int64]]


class Comparison(NamedTuple):
    """What was compared with what."""

    classes: list[Any]
    # The different texts of each class.
    sizes: list[int]
    within: str | None
    source: str | None
    near: str | None
    window: int
    # The texts that had one of another class, of like length and the same `within`, to go beside.
    comparable: int
    # The pairs of a term and a class that were tested, and those that were significant.
    n_tests: int
    n_significant: int
    # Whether the analyzer took tags and entities for markup.
    html: bool


class Contrast(NamedTuple):
    """All of it. The findings are in order of class, and then best first."""

    comparison: Comparison
    findings: Sequence[Finding]
    trends: Mapping[str, Trend]
    background: Background
    report: Report
