"""Figures in words and round numbers, the same in the terminal, the page and the picture."""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..result_types import Comparison, Contrast, Finding
from ..statistics.significance import FALSE_DISCOVERY_RATE

_LAST_NUMBER = re.compile(r"((?<!\d)-)?\d+(\.\d+)?$")
_LOW_CLASS = re.compile("neg|bad|unhappy|detractor", re.IGNORECASE)


def texts(count: int) -> str:
    """
    >>> texts(1), texts(1200)
    ('1 text', '1,200 texts')
    """
    return f"{count:,} text{'s' * (count != 1)}"


def percent(share: float) -> str:
    """
    >>> percent(0.107), percent(0.00064), percent(0.00001), percent(0)
    ('10.7%', '0.06%', '<0.01%', '0%')
    """
    if share >= 0.00095:
        return f"{share:.1%}"
    return f"{share:.2%}" if share >= 0.00005 else "<0.01%" if share else "0%"


def round_percent(share: float) -> str:
    """For a sentence."""
    return f"{share:.0%}" if share >= 0.095 else percent(share)


def times(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 0.95 else f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:,.0f}"


def has_estimate(finding: Finding) -> bool:
    """Whether comparable texts on both sides hold it. If not, the data only bound its ratio."""
    is_inside = finding.ratio_low < finding.ratio < finding.ratio_high < math.inf
    return bool(finding.share and finding.share_rest) and is_inside


def ratio(finding: Finding) -> str:
    if has_estimate(finding):
        return f"{times(finding.ratio)}×"
    if finding.documents:
        return f"over {times(finding.ratio_low)}×" if finding.ratio_low > 0 else ""
    is_bounded = finding.share_rest and math.isfinite(finding.ratio_high)
    return f"under {times(finding.ratio_high)}×" if is_bounded else ""


def interval(finding: Finding) -> str:
    low, high = times(finding.ratio_low), times(finding.ratio_high)
    return f"{low}-{high}" if has_estimate(finding) else ""


def difference(finding: Finding) -> tuple[str, str]:
    """How a codebook's theme stands against the other classes: how many times, and which way."""
    if not finding.q < FALSE_DISCOVERY_RATE:
        return "", "unclear"
    if finding.documents and finding.ratio > 1:
        return ratio(finding), "commoner"
    if has_estimate(finding):
        return f"{times(1 / finding.ratio)}×", "rarer"
    return f"over {times(1 / finding.ratio_high)}×" if finding.ratio_high > 0 else "", "rarer"


def impact_format(contrast: Contrast) -> Callable[[float], str]:
    """Writes all the themes' impacts to one place, which gives the largest about three digits."""
    sizes = [abs(x.impact[0]) for x in contrast.findings if x.impact]
    largest = max(filter(math.isfinite, sizes), default=0) or 1
    places = min(max(2 - math.floor(math.log10(5 * largest)), 0), 6)
    return lambda value: f"{value:+z,.{places}f}" if math.isfinite(value) else "unknown"


def outcome(contrast: Contrast) -> str:
    """What a sentence calls the outcome. A form's question would not read as a noun."""
    name = (contrast.theming and contrast.theming.outcome) or "outcome"
    return "score" if "?" in name or len(name.split()) > 4 else shortened(name, 60)


def direction(contrast: Contrast, at: int) -> str:
    """Of row ``at``, in the first field in which it changes."""
    own = (x for trend in contrast.trends.values() for x in (trend.directions or [])[at : at + 1])
    return next((x for x in own if x != "none"), "")


def field_name(field: str) -> str:
    """
    >>> field_name("date:quarter"), field_name("product")
    ('quarter', 'product')
    """
    return shortened(field.rpartition(":")[2] or field, 40)


def field_value(value: Any, longest: int = 30) -> str:
    is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return shortened(value.date() if is_day else value, longest)


def lower_class(comparison: Comparison) -> int | None:
    """Of two classes, the one with the lower numbers, or with a name such as "negative"."""
    if len(comparison.classes) != 2:
        return None
    definitions = comparison.definitions or {}
    numbers = [_LAST_NUMBER.search(str(definitions.get(x, x))) for x in comparison.classes]
    if numbers[0] and numbers[1] and float(numbers[0][0]) != float(numbers[1][0]):
        return int(float(numbers[1][0]) < float(numbers[0][0]))
    is_low = [x is False or bool(_LOW_CLASS.match(str(x))) for x in comparison.classes]
    return is_low.index(True) if sum(is_low) == 1 else None


def colour(comparison: Comparison, number: int) -> int:
    """A class's place among the colours, of which the first is cool and the second warm."""
    lower = lower_class(comparison)
    return number if lower is None else int(number == lower)


def class_order(contrast: Contrast) -> list[int]:
    """Themes start with the class that people ask about: the lower of two, or the smaller."""
    sizes, lower = contrast.comparison.sizes, lower_class(contrast.comparison)
    if not contrast.theming or len(sizes) != 2:
        return list(range(len(sizes)))
    first = int(sizes[1] < sizes[0]) if lower is None else lower
    return [first, 1 - first]


def by_class(contrast: Contrast, places: Sequence[int]) -> dict[int, list[int]]:
    """For each class to show, in order, those of the rows at ``places`` that are its.

    Of a codebook's two classes only the first is shown, since the second would mirror it.
    """
    rows, own = contrast.rows, {number: list[int]() for number in class_order(contrast)}
    for at in places:
        own[rows[at].number].append(at)
    if len(own) == 2 and contrast.theming and contrast.theming.is_codebook:
        own.popitem()
    return own


def shortened(value: Any, longest: int) -> str:
    text = str(value)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def quoted(value: Any, longest: int = 60) -> str:
    return f"“{shortened(value, longest)}”"


def listing(items: Sequence[str], last: str = "and") -> str:
    """
    >>> listing(["a"]), listing(["a", "b", "c"], "or")
    ('a', 'a, b or c')
    """
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
