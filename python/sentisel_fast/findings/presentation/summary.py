"""The sentences that go with a result: its answer, what was compared, and what to beware of."""

import re
from collections.abc import Iterator, Sequence

from ...common.labels import FEW_CLASSES
from ..result_types import Comparison, Contrast, Finding
from ..statistics.trends import is_ordered
from . import charts, passages, wording
from .wording import listing, quoted, round_percent, shortened, texts

_CLASSES_NAMED, _THEMES_NAMED = 5, 3
# So many classes of numbers are likelier a measurement than a rating.
_MANY_NUMBERS = 50
# Of two percentages, one that is this many times the other looks higher to a reader.
_CLEARLY = 1.2


def title(contrast: Contrast) -> str:
    comparison = contrast.comparison
    if comparison.title:
        return shortened(comparison.title, 300)
    names = [quoted(comparison.classes[x], 40) for x in wording.class_order(contrast)[:3]]
    if not contrast.theming:
        return f"What sets {listing(names) if len(names) == 2 else 'each class'} apart"
    if len(names) > 2:
        return "The themes of each class"
    return f"Themes in {listing(names) if len(names) == 2 else 'all the'} texts"


def introduction(contrast: Contrast) -> list[str]:
    """The lines that come before the table. An empty one follows the answer."""
    comparison = contrast.comparison
    opening = [*filter(None, [comparison.title]), *answer(contrast)]
    about = [compared(comparison), *definitions(comparison), *caveats(contrast)]
    return [*opening, "", *about] if opening else about


def compared(comparison: Comparison) -> str:
    """One sentence that says what was compared, and what was allowed for."""
    names, sizes = [*map(quoted, comparison.classes)], comparison.sizes
    if len(sizes) == 1:
        text = f"The themes were looked for in {texts(sizes[0])}"
    elif len(sizes) == 2:
        first = f"{sizes[0]:,} {names[0]} {'text was' if sizes[0] == 1 else 'texts were'}"
        text = f"{first} compared with {sizes[1]:,} {names[1]} one{'s' * (sizes[1] != 1)}"
    else:
        listed = f" ({listing(names)})" if len(names) <= _CLASSES_NAMED else ""
        text = (
            f"Each of {len(names):,} classes{listed} was compared with all the others, "
            f"in {sum(sizes):,} texts"
        )
    if comparison.near is not None:
        phrases = [comparison.near] if isinstance(comparison.near, str) else comparison.near
        near = shortened(listing([*map(quoted, phrases)], "or"), 300)
        text += f", on the {comparison.window} words on each side of {near}"
    allowed = ["length", "repeated texts"]
    allowed += [] if comparison.within is None else [comparison.within]
    allowed += [] if comparison.source is None else [f"many texts from one {comparison.source}"]
    return f"{text}, allowing for {listing(allowed)}." if len(sizes) > 1 else f"{text}."


def definitions(comparison: Comparison) -> list[str]:
    """What each class is, and the filter."""
    given = comparison.definitions or {}
    classes = [f"{quoted(x)}: {shortened(given[x], 200)}" for x in comparison.classes if x in given]
    if len(classes) > FEW_CLASSES:
        classes[FEW_CLASSES:] = [f"and {len(classes) - FEW_CLASSES:,} more"]
    lines = [f"{'; '.join(classes)}."] if classes else []
    if comparison.conditions:
        lines.append(f"Only rows where {shortened(' and '.join(comparison.conditions), 1000)}.")
    return lines


def caveats(contrast: Contrast) -> list[str]:
    """What a reader must know about a result that is empty, or that may mislead."""
    comparison, lines = contrast.comparison, []
    if len(comparison.classes) == 1:
        return []
    is_codebook = bool(contrast.theming and contrast.theming.is_codebook)
    alike = "length" if comparison.within is None else f"length and {comparison.within}"
    if not contrast.findings:
        lines.append(nothing_found(contrast))
        are_numbers = all(isinstance(x, int | float) for x in comparison.classes)
        if are_numbers and len(comparison.classes) >= _MANY_NUMBERS:
            lines.append(
                f"The labels are {len(comparison.classes):,} different numbers. If they measure "
                "something, group them in ranges, as in relabel({'low': '0..6'}, rest='high') or "
                "--class low=0..6 --rest high."
            )
    if not comparison.n_tests and not is_codebook:
        lines.append("No phrase was tested, since none is in as many texts as min_df asks.")
    elif 2 * comparison.comparable < sum(comparison.sizes):
        few, amount = f"Only {comparison.comparable:,}", "little"
        if not comparison.comparable:
            few, amount = "None", "nothing"
        lines.append(
            f"{few} of the {sum(comparison.sizes):,} texts have one of another class that is like "
            f"them in {alike}, so {amount} could be compared."
        )
    if any(x.share > _CLEARLY * x.share_rest and x.ratio < 1 for x in contrast.findings):
        lines.append(
            f"The classes differ in {alike}, which the plain percentages do not allow for. Go by "
            "the ratio, which compares similar texts."
        )
    if comparison.unadjusted and contrast.findings:
        field = shortened(comparison.unadjusted[0], 60)
        lines.append(
            f"This did not allow for {field}, so a name that goes with one {field} may pass for a "
            f"finding. To allow for it, pass within={field!r} (--within {field})."
        )
    return lines


def nothing_found(contrast: Contrast) -> str:
    comparison = contrast.comparison
    if not comparison.n_significant:
        return "Nothing differs beyond chance."
    if contrast.theming:
        return "Some phrases differ beyond chance, but they form no theme. contrast lists them."
    source = f", or comes from one {comparison.source}" * (comparison.source is not None)
    return f"What differs is only grammar, or has too little support once it is grouped{source}."


def nothing_in_class(contrast: Contrast, number: int) -> str:
    """Why a class has no row. Only where no term was significant is all of it chance."""
    significant = contrast.comparison.significant_classes
    if significant is not None and number not in significant:
        return "nothing beyond chance"
    return "no theme" if contrast.theming else "no finding"


def notes(contrast: Contrast) -> Iterator[str]:
    """What the method decided for itself."""
    comparison = contrast.comparison
    if comparison.detected_language:
        yield (
            f"The language was taken to be {comparison.detected_language.title()}. For another, "
            "give the analyzer a language (--language)."
        )
    if comparison.boilerplate:
        shown = [
            f"{quoted(' '.join(passages.masked_text(text).split()))} ({texts(count)})"
            for text, count in comparison.boilerplate[:3]
        ]
        yield f"Boilerplate was left out, such as {listing(shown)}."


def answer(contrast: Contrast) -> list[str]:
    """For themes: the largest, those that go most with the outcome, and those that are changing."""
    if not contrast.theming or not contrast.findings:
        return []
    return [*_largest(contrast), *_costliest(contrast), *_changing(contrast)]


def emphasized(sentence: str, contrast: Contrast) -> list[str]:
    """The parts of a ``sentence`` of the answer, of which every second is a theme's name."""
    names = sorted({quoted(x.phrase) for x in contrast.findings}, key=len, reverse=True)
    parts = re.split(
        f"({'|'.join(re.escape(x) for x in names if x in sentence) or '(?!)'})", sentence
    )
    return [part[1:-1] if at % 2 else part for at, part in enumerate(parts)]


def _largest(contrast: Contrast) -> Iterator[str]:
    comparison, findings = contrast.comparison, contrast.findings
    by_class = wording.by_class(contrast, range(len(findings)))
    numbers = [number for number, places in by_class.items() if places]
    is_codebook = bool(contrast.theming and contrast.theming.is_codebook)
    if is_codebook and len(by_class) == 2:
        # The second class would only mirror the first.
        numbers = numbers[:1]
    elif len(numbers) > _CLASSES_NAMED:
        numbers = sorted(numbers, key=lambda x: -comparison.sizes[x])[:_THEMES_NAMED]
    for number in numbers:
        themes, name = [findings[at] for at in by_class[number]], quoted(comparison.classes[number])
        where = f"in {name} texts" if len(by_class) > 1 else "in all texts"
        largest = sorted((x for x in themes if x.documents), key=lambda x: -x.share)[:_THEMES_NAMED]
        named = [f"{quoted(x.phrase)} ({round_percent(x.share)})" for x in largest]
        if not named:
            yield f"No theme is mentioned {where}."
        elif not is_codebook or len(by_class) <= 2:
            are = "s " + where + " are" if len(named) > 1 else f" {where} is"
            yield f"The largest theme{are} {listing(named)}."
        if is_codebook and len(by_class) > 1:
            others = quoted(comparison.classes[1 - number]) if len(by_class) == 2 else "other"
            yield from _differences(themes, name, others)


def _differences(themes: Sequence[Finding], name: str, others: str) -> Iterator[str]:
    if not any(map(wording.difference, themes)):
        yield f"No theme is clearly more or less common in {name} texts than in {others} ones."
    for side, amount in ("higher", "more"), ("lower", "less"):
        own = [x for x in themes if wording.difference(x) == side]
        # A codebook's rows go from the largest excess to the largest shortfall.
        own = own if side == "higher" else own[::-1]
        if named := [f"{quoted(x.phrase)} ({wording.ratio(x)})" for x in own]:
            yield f"Mentioned {amount} in {name} texts than in similar {others} ones: {_some(named)}."


def _costliest(contrast: Contrast) -> Iterator[str]:
    impacts = charts.impacts(contrast, range(len(contrast.findings)))
    if not impacts or not contrast.theming:
        return
    outcome = shortened(contrast.theming.outcome or "outcome", 60)
    costly = [x for x in impacts if x.low > 0]
    if not costly:
        yield f"No theme clearly goes with a lower {outcome}."
        return
    (first, *others), impact = costly[:_THEMES_NAMED], wording.impact_format(contrast)
    named = [f"{quoted(x.name)} ({impact(x.value)})" for x in others]
    yield (
        f"The costliest is {quoted(first.name)}: if its texts were like similar ones without it, "
        f"the overall mean {outcome} would be {impact(first.value)[1:]} higher. "
        + f"Next come{'s' * (len(named) == 1)} {listing(named)}. " * bool(named)
        + "This is an association, not proof of a cause."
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
                before, after = charts.ends(trend, at)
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
