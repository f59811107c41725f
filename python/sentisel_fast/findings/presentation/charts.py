"""Where things go in the charts of ratios, shares and impact."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from ...common.arrays import Scores
from ..result_types import Contrast, Finding
from . import wording

# The plot area of a scatter, in the units of its SVG: left, top, right, bottom.
SCATTER = 56, 12, 660, 492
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
        self.low = max(min([1, *(x.ratio_low for x in findings)]), 0.5)
        # An interval that reaches far past every ratio is cut, or it would squeeze the others.
        self.high = max(min(max((x.ratio_high for x in findings), default=2), 3 * highest), 2)
        self.ticks = [(self.place(x), label) for x, label in ratio_ticks(self.low, self.high)]

    def place(self, ratio: float) -> float:
        ratio = min(max(ratio, self.low), self.high)
        return round(100 * math.log(ratio / self.low) / math.log(self.high / self.low), 1)


class LinearAxis:
    """A scale that holds 0 and ``values``, as percentages of the chart's width.

    >>> axis = LinearAxis([-0.04, 0.17])
    >>> axis.place(0), [label for _, label in axis.ticks]
    (19.0, ['0', '+0.05', '+0.1', '+0.15'])
    """

    def __init__(self, values: Iterable[float]) -> None:
        ends = [0, *filter(math.isfinite, values)]
        self._low, self._span = min(ends), (max(ends) - min(ends)) or 1
        power = 10 ** math.floor(math.log10(self._span / 4.5))
        step = next(x * power for x in (1, 2, 5, 10) if self._span < 4.5 * x * power)
        numbers = range(math.ceil(self._low / step), int((self._low + self._span) // step) + 1)
        self.ticks = [(self.place(x * step), f"{x * step:+g}" if x else "0") for x in numbers]

    def place(self, value: float) -> float:
        return round(100 * (value - self._low) / self._span, 1)

    def span(self, start: float, end: float) -> str:
        """The CSS of a bar between two values."""
        left, right = sorted(map(self.place, (start, end)))
        return f"left:{left}%;width:{right - left:.1f}%"


class Impact(NamedTuple):
    # The place of its theme among the findings.
    at: int
    name: str
    value: float
    low: float
    high: float


def impacts(contrast: Contrast, places: Iterable[int]) -> list[Impact]:
    """Of the themes at ``places``, the costliest first. A theme has one, whatever its class."""
    by_name: dict[str, Impact] = {}
    for at in places:
        theme = contrast.findings[at]
        if theme.impact and all(map(math.isfinite, theme.impact)):
            by_name.setdefault(theme.phrase, Impact(at, theme.phrase, *theme.impact))
    return sorted(by_name.values(), key=lambda x: -x.value)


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
