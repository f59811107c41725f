"""A trend as it is shown: its two ends for a sentence, and its lines or bars for the page."""

import math
from typing import NamedTuple

import numpy as np

from ...common.arrays import Indices, Scores
from ..result_types import Trend
from ..statistics.trends import adjusted_shares
from . import wording

_MOST_POINTS, _FEWEST_FOR_A_POINT, _MOST_BARS = 48, 20, 8
# Each end of a trend that a sentence quotes has at least this share of the texts.
_END_SHARE = 0.1
# The plot area, in the units of its SVG: left, top, right, bottom.
AREA = 38, 8, 268, 100


class End(NamedTuple):
    """The start or the end of a trend. Its share is of all texts, and allows for length."""

    share: float
    total: int
    periods: str


class Line(NamedTuple):
    """Shares over ordered values, as the points of SVG lines and of a band around the first."""

    own: str
    rest: str
    band: str
    highest: str
    labels: list[tuple[int, str]]


class Bar(NamedTuple):
    value: str
    documents: int
    total: int


def _of_all(trend: Trend, at: int, starts: Indices) -> tuple[list[Scores], Indices, Scores]:
    """For the periods that begin at ``starts``: row ``at``'s adjusted share with its band, the
    number of texts, and the number of texts of usual length that would say as much."""
    documents, totals = trend.inside[at] + trend.outside[at], trend.sizes.sum(axis=0)
    share = documents.sum() / totals.sum()
    expected = totals * share if trend.expected is None else trend.expected[at]
    sums = [np.add.reduceat(x, starts) for x in (documents, totals, expected)]
    return adjusted_shares(*sums), sums[1], sums[2] / share if share else sums[1]


def _is_spike(trend: Trend, at: int) -> bool:
    return bool(trend.directions and trend.directions[at] == "spike")


def end_periods(totals: Indices, is_spike: bool = False) -> tuple[Indices, Indices]:
    """The first periods and the last, which are one if only one has texts.

    Each end takes in enough periods that a handful of texts cannot decide its figure.
    """
    periods, enough = np.flatnonzero(totals), _END_SHARE * totals.sum()
    n_first, n_last = (
        int(np.searchsorted(totals[x].cumsum(), enough)) + 1 for x in (periods, periods[::-1])
    )
    if is_spike:
        n_first, n_last = len(periods), 1
    n_last = min(n_last, max(len(periods) - 1, 1))
    n_first = min(n_first, max(len(periods) - n_last, 1))
    return periods[:n_first], periods[-n_last:]


def span(trend: Trend, periods: Indices) -> str:
    return " to ".join(
        dict.fromkeys(wording.field_value(trend.values[x]) for x in periods[[0, -1]])
    )


def ends(trend: Trend, at: int) -> tuple[End, End]:
    totals = trend.sizes.sum(axis=0)

    def end(own: Indices) -> End:
        starts = np.unique([0, own[0], own[-1] + 1])
        (shares, *_), sizes, _ = _of_all(trend, at, starts[starts < len(totals)])
        place = int(own[0] > 0)
        return End(float(shares[place]), int(sizes[place]), span(trend, own))

    first, last = end_periods(totals, _is_spike(trend, at))
    return end(first), end(last)


def lines(trend: Trend, at: int, number: int) -> list[Line]:
    """Row ``at``'s share of all texts and then, if there are others, of its class ``number``."""
    n_values = len(trend.values)
    starts = np.arange(0, n_values, math.ceil(n_values / _MOST_POINTS))
    if _is_spike(trend, at):
        starts = np.union1d(starts, np.flatnonzero(trend.sizes.sum(axis=0))[-1:])
    (shares, low, high), totals, worth = _of_all(trend, at, starts)

    def has_enough(sizes: Indices) -> Indices:
        """A share of a handful of documents would be the largest swing in the chart."""
        return np.flatnonzero(sizes >= min(_FEWEST_FOR_A_POINT, max(sizes.max() // 3, 1)))

    shown = has_enough(np.ceil(np.minimum(totals, worth)).astype(int))
    if _is_spike(trend, at):
        shown = np.union1d(shown, np.flatnonzero(totals)[-1:])
    (first, last), (left, top, right, bottom) = shown[[0, -1]], AREA
    across = (np.arange(len(starts)) - first) / max(last - first, 1)
    xs = (left + (right - left) * across).round().astype(int)
    names = [wording.field_value(trend.values[x], 10) for x in starts[first : last + 1]]
    step = math.ceil(len(names) / (6 if len(names[0]) < 6 else 4 if len(names[0]) < 9 else 3))
    # Counted from the end, since the last period is the one that people look for.
    labels = [*zip(xs[first : last + 1].tolist(), names, strict=True)][::-step]

    def points(places: Indices, values: Scores, highest: float) -> str:
        places = places[(first <= places) & (places <= last)]
        ys = bottom - (bottom - top) * np.minimum(values[places] / highest, 1)
        return " ".join(f"{x},{y:.0f}" for x, y in zip(xs[places], ys, strict=True))

    # The band of a small period is cut, or it would flatten the line.
    highest = max(min(high[shown].max(), 1.5 * shares[shown].max()), 1e-4)
    band = f"{points(shown, high, highest)} {points(shown[::-1], low, highest)}"
    drawn = [Line(points(shown, shares, highest), "", band, wording.round_percent(highest), labels)]
    in_class = np.add.reduceat(trend.sizes[number], starts)
    if len(trend.sizes) > 1:
        series = [
            (has_enough(sizes), np.add.reduceat(counts, starts) / sizes.clip(1))
            for counts, sizes in [
                (trend.inside[at], in_class),
                (trend.outside[at], totals - in_class),
            ]
        ]
        highest = max(values[places].max(initial=1e-4) for places, values in series)
        own, rest = (points(*x, highest) for x in series)
        drawn += [Line(own, rest, "", wording.round_percent(highest), labels)] if own else []
    return drawn


def bars(trend: Trend, at: int, number: int) -> list[Bar]:
    """The values with the most documents that hold finding ``at``."""
    counts, totals = trend.inside[at], trend.sizes[number]
    best = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    return [
        Bar(wording.field_value(trend.values[x]), int(counts[x]), int(totals[x]))
        for x in best
        if counts[x]
    ]
