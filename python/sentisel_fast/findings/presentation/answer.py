"""The few plain sentences with which a result of themes opens."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..result_types import Contrast, Finding
from ..statistics.trends import is_ordered
from . import charts, trend_charts, wording
from .wording import listing, quoted, round_percent

_MOST_CLASSES, _THEMES_NAMED = 5, 3


def sentences(contrast: Contrast) -> list[str]:
    """The largest themes, those that go most with the outcome, and those that are changing."""
    if not contrast.theming or not contrast.findings:
        return []
    return [
        *_largest(contrast),
        *_costliest(contrast),
        *_mean_outcome(contrast),
        *_changing(contrast),
    ]


def emphasized(sentence: str, contrast: Contrast) -> list[str]:
    """The parts of a ``sentence`` of the answer, of which every second is a theme's name."""
    names = sorted({quoted(x.phrase) for x in contrast.findings}, key=len, reverse=True)
    parts = re.split(f"({'|'.join(map(re.escape, names))})", sentence)
    return [part[1:-1] if at % 2 else part for at, part in enumerate(parts)]


def _largest(contrast: Contrast) -> Iterator[str]:
    comparison, findings = contrast.comparison, contrast.findings
    by_class = wording.by_class(contrast, range(len(findings)))
    numbers = [number for number, places in by_class.items() if places]
    is_codebook = bool(contrast.theming and contrast.theming.is_codebook)
    n_classes = len(comparison.classes)
    if is_codebook and n_classes != 2:
        shares = dict.fromkeys((x.phrase for x in findings), 0.0)
        for theme in findings:
            shares[theme.phrase] += theme.documents / sum(comparison.sizes)
        yield _largest_of(shares, "in all texts") or "No text mentions any of the themes."
        differing = {x.number for x in findings if wording.difference(x)[1] != "unclear"}
        numbers = [number for number in numbers if number in differing]
        if n_classes > 1 and not numbers:
            yield "No theme is clearly more or less common in any class than in the others."
    largest = sorted(numbers, key=lambda x: -comparison.sizes[x])[:_MOST_CLASSES]
    for number in filter(largest.__contains__, numbers):
        themes, name = [findings[at] for at in by_class[number]], quoted(comparison.classes[number])
        if not is_codebook or n_classes == 2:
            shares, where = {x.phrase: x.share for x in themes}, f"in {name} texts"
            yield _largest_of(shares, where) or f"No theme is mentioned {where}."
        if is_codebook:
            others = quoted(comparison.classes[1 - number]) if n_classes == 2 else "other"
            yield from _differences(themes, name, others)


def _largest_of(shares: dict[str, float], where: str) -> str:
    """Empty if no theme has a share."""
    largest = sorted(filter(shares.__getitem__, shares), key=lambda x: -shares[x])[:_THEMES_NAMED]
    named = [f"{quoted(x)} ({round_percent(shares[x])})" for x in largest]
    are = f"s {where} are" if len(named) > 1 else f" {where} is"
    return f"The largest theme{are} {listing(named)}." if named else ""


def _differences(themes: Sequence[Finding], name: str, others: str) -> Iterator[str]:
    differences = [(quoted(x.phrase), *wording.difference(x)) for x in themes]
    if all(side == "unclear" for *_, side in differences):
        yield f"No theme is clearly more or less common in {name} texts than in {others} ones."
    # A codebook's rows go from the largest excess to the largest shortfall.
    for wanted, in_order in ("commoner", differences), ("rarer", differences[::-1]):
        if named := [f"{theme} ({amount})" for theme, amount, side in in_order if side == wanted]:
            yield f"{wanted.title()} in {name} texts than in similar {others} ones: {_some(named)}."


def _costliest(contrast: Contrast) -> Iterator[str]:
    impacts = charts.impacts(contrast, range(len(contrast.findings)))
    if not impacts:
        return
    outcome = wording.outcome(contrast)
    costly = [x for x in impacts if x.low > 0]
    if not costly:
        yield f"No theme clearly goes with a lower {outcome}."
        return
    (first, *others), impact = costly[:_THEMES_NAMED], wording.impact_format(contrast)
    named = [f"{quoted(x.name)} ({impact(x.value)})" for x in others]
    yield (
        f"The costliest is {quoted(first.name)}: if its texts were like similar ones without it, "
        f"the {_mean(contrast)} would be {impact(first.value)[1:]} higher. "
        + f"Next come{'s' * (len(named) == 1)} {listing(named)}. " * bool(named)
        + "This is an association, not proof of a cause."
    )


def _mean(contrast: Contrast) -> str:
    """Says whose mean it is: neither one class's, nor that of the rows that are in no class."""
    n_classes = len(contrast.comparison.classes)
    whose = {1: "these texts", 2: "both classes together"}.get(n_classes, "all classes together")
    return f"mean {wording.outcome(contrast)} of {whose}"


def _mean_outcome(contrast: Contrast) -> Iterator[str]:
    if not contrast.theming:
        return
    for field, (sizes, means, _, direction) in contrast.theming.outcome_trends.items():
        trend = contrast.trends[field]
        if np.count_nonzero(sizes) > 1 and is_ordered(field, trend.values):
            ends = [
                f"{np.average(means[x], weights=sizes[x]):,.2f} in {trend_charts.span(trend, x)}"
                for x in trend_charts.end_periods(sizes)
            ]
            change = "shows no clear change" if direction == "none" else f"is {direction}"
            yield (
                f"The {_mean(contrast)} {change} by {wording.field_name(field)}: "
                f"{', and '.join(ends)}."
            )


def _changing(contrast: Contrast) -> Iterator[str]:
    order = {number: rank for rank, number in enumerate(wording.class_order(contrast))}
    for field, trend in contrast.trends.items():
        has_periods = (trend.sizes.sum(axis=0) > 0).sum() > 1
        if not (trend.directions and has_periods and is_ordered(field, trend.values)):
            continue
        unit, changes = wording.field_name(field), dict[str, dict[str, tuple[int, float, str]]]()
        for at, theme in enumerate(contrast.findings):
            if trend.directions[at] != "none":
                before, after = trend_charts.ends(trend, at)
                shares = f"{round_percent(before.share)} to {round_percent(after.share)}"
                text = f"{quoted(theme.phrase)} ({shares})"
                rank = order[theme.number], -abs(after.share - before.share), text
                changes.setdefault(trend.directions[at], {}).setdefault(theme.phrase, rank)
        last = wording.field_value(trend.values[trend.sizes.sum(axis=0).nonzero()[0][-1]])
        if "rising" not in changes and "spike" not in changes:
            yield f"No theme is clearly rising by {unit}, as a share of all texts."
        for direction, opening in [
            ("spike", f"Standing out in the last {unit}, {last}"),
            ("rising", f"Rising by {unit}"),
            ("falling", f"Falling by {unit}"),
        ]:
            if named := [text for *_, text in sorted(changes.get(direction, {}).values())]:
                yield f"{opening}, as a share of all texts: {_some(named)}."


def _some(items: list[str]) -> str:
    more = [f"{len(items) - _THEMES_NAMED:,} more"] * (len(items) > _THEMES_NAMED)
    return listing(items[:_THEMES_NAMED] + more)
