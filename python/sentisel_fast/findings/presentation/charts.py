"""Where things go in the charts. The page's template turns these places into SVG."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from ...common.arrays import Scores
from ..records import Finding, Trend
from . import wording

_MOST_POINTS, _FEWEST_FOR_A_POINT, _MOST_BARS = 48, 20, 8
# The plot area of a scatter and of a trend, in the units of their SVG: left, top, right, bottom.
SCATTER = 56, 12, 660, 492
TREND = 44, 10, 404, 110
_LETTER_WIDTH, _LINE_HEIGHT = 6.4, 13


def ratio_ticks(low: float, high: float) -> list[tuple[int, str]]:
    """Round ratios from 1 with their labels, of which about five fit side by side on a log scale.

    >>> [label for _, label in ratio_ticks(0.9, 60)], len(ratio_ticks(1, 1e6))
    (['1×', '3×', '10×', '30×'], 4)
    """
    span = high / low
    steps = (1, 2, 5) if span < 30 else (1, 3) if span < 250 else (1,)
    ticks = (step * 10**power for power in range(0, 9, 1 if span < 1e4 else 2) for step in steps)
    return [(x, f"{x:,}×") for x in ticks if x <= high]


class RatioAxis:
    """A log scale from 1 or below to the highest interval, as percentages of the chart's width."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        highest = max((x.ratio for x in findings), default=2)
        self._low = max(min([1, *(x.ratio_low for x in findings)]), 0.5)
        # An interval that reaches far past every ratio is cut, or it would squeeze the others.
        self._high = max(min(max((x.ratio_high for x in findings), default=2), 3 * highest), 2)
        self.ticks = [(self.place(x), label) for x, label in ratio_ticks(self._low, self._high)]

    def place(self, ratio: float) -> float:
        share = math.log(ratio / self._low) / math.log(self._high / self._low)
        return round(100 * min(max(share, 0), 1), 1)


class Point(NamedTuple):
    """A finding in a scatter. Its name has no place if there was no room for it."""

    number: int
    finding: Finding
    x: int
    y: int
    name: str
    name_at: tuple[int, int] | None


class Scatter:
    """Each term's share in one class against its share in the rest, on log scales.

    ``named`` has findings with their numbers on the page, each with its two shares.
    """

    def __init__(
        self,
        shares: Scores,
        shares_rest: Scores,
        named: Sequence[tuple[int, Finding, float, float]],
    ) -> None:
        present = [share for _, _, *pair in named for share in pair if share > 0]
        # The scales go as low as the findings do. One whose share is zero is drawn at the edge.
        self._least = min(max(min(present, default=0.01) / 2, 1e-6), 0.01)
        powers = (10.0**power for power in range(-6, 1))
        self.ticks = [(*self._at(x, x), f"{100 * x:g}%") for x in powers if x >= self._least]
        pairs = zip(shares_rest, shares, strict=True)
        dots = sorted({self._at(*pair) for pair in pairs if min(pair) >= self._least})
        self.dots = "".join(f"M{x} {y}h0" for x, y in dots)
        self.points = list(self._labelled(named))

    def _at(self, rest: float, share: float) -> tuple[int, int]:
        left, top, right, bottom = SCATTER
        x, y = (1 - math.log(max(v, self._least)) / math.log(self._least) for v in (rest, share))
        return round(left + x * (right - left)), round(bottom - y * (bottom - top))

    def _labelled(self, named: Sequence[tuple[int, Finding, float, float]]) -> Iterator[Point]:
        """Each name takes the nearest free place, on the side away from the diagonal if it can."""
        spots = [self._at(rest, share) for _, _, share, rest in named]
        taken = [(x - 4.0, y - 4.0, x + 4.0, y + 4.0) for x, y in spots]
        left, top, right, bottom = SCATTER
        for (number, finding, share, rest), (x, y) in zip(named, spots, strict=True):
            name = wording.shortened(finding.phrase, 28)
            half_width, half_height = _LETTER_WIDTH * cell_len(name) / 2 + 2, _LINE_HEIGHT / 2
            side, place = -1 if share > rest else 1, None
            for gap, angle in ((g, a) for g in range(6, 130, 12) for a in _ANGLES):
                dx, dy = side * math.cos(angle), side * math.sin(angle)
                cx, cy = x + dx * (gap + half_width), y + dy * (gap + half_height)
                box = cx - half_width, cy - half_height, cx + half_width, cy + half_height
                is_inside = left < box[0] and box[2] < right and top < box[1] and box[3] < bottom
                if is_inside and not any(_overlap(box, other) for other in taken):
                    taken.append(box)
                    place = round(cx), round(cy)
                    break
            yield Point(number, finding, x, y, name, place)


_ANGLES = [math.radians(x) for x in (0, 30, -30, 60, 90, -60, 120, 180, -90, 150, -150)]


def _overlap(a: Sequence[float], b: Sequence[float]) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


class Line(NamedTuple):
    """A finding's share over ordered values. ``own`` and ``rest`` are the points of two lines."""

    own: str
    rest: str
    highest: str
    labels: list[tuple[int, str]]
    summary: str


class Bar(NamedTuple):
    value: str
    documents: int
    total: int


def is_ordered(values: Sequence[Any]) -> bool:
    """Whether a line may join them: times and short scales may be joined, and ids may not."""
    if all(isinstance(x, int | float) for x in values):
        return len(values) <= 12 or all(1900 <= x <= 2200 for x in values)
    return all(isinstance(x, datetime.date) or re.match(r"\d{4}(-|Q|$)", str(x)) for x in values)


def line(trend: Trend, at: int, number: int) -> Line | None:
    """Of finding ``at``, whose class is ``number``. None if no value has documents of the class."""
    starts = np.arange(0, len(trend.values), max(math.ceil(len(trend.values) / _MOST_POINTS), 1))
    sizes = trend.sizes[number], trend.sizes.sum(axis=0) - trend.sizes[number]
    if not sizes[0].any():
        return None
    series = []
    for counts, totals in zip((trend.inside[at], trend.outside[at]), sizes, strict=True):
        counts, totals = np.add.reduceat(counts, starts), np.add.reduceat(totals, starts)
        # A share of a handful of documents would be the largest swing in the chart.
        shown = np.flatnonzero(totals >= min(_FEWEST_FOR_A_POINT, max(totals.max() // 3, 1)))
        series.append((shown, counts[shown] / totals[shown]))
    (shown, shares), highest = series[0], max(x.max(initial=1e-9) for _, x in series)
    first, last = shown[0], shown[-1]
    left, top, right, bottom = TREND

    def x_of(place: int) -> int:
        return round(
            left + (right - left) * ((place - first) / (last - first) if last > first else 0.5)
        )

    def points(places: Sequence[int], values: Scores) -> str:
        pairs = ((x, y) for x, y in zip(places, values, strict=True) if first <= x <= last)
        return " ".join(
            f"{x_of(x)},{round(bottom - (bottom - top) * y / highest)}" for x, y in pairs
        )

    def name(place: int) -> str:
        return wording.shortened(trend.values[starts[place]], 10)

    named = range(
        first, last + 1, max(math.ceil((last - first) / (7 if len(name(first)) < 6 else 4)), 1)
    )
    totals = np.add.reduceat(sizes[0], starts)[shown]
    ends = (
        f"{wording.percent(shares[end])} of {totals[end]:,} texts in {name(shown[end])}"
        for end in (0, -1)
    )
    labels = [(x_of(place), name(place)) for place in named]
    own, rest = (points(list(places), values) for places, values in series)
    return Line(own, rest, wording.percent(highest), labels, ", and ".join(dict.fromkeys(ends)))


def bars(trend: Trend, at: int, number: int) -> list[Bar]:
    """The values with the most documents that hold finding ``at``."""
    counts, totals = trend.inside[at], trend.sizes[number]
    best = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    return [
        Bar(wording.shortened(trend.values[x], 30), int(counts[x]), int(totals[x]))
        for x in best
        if counts[x]
    ]
