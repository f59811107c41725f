"""The sentences that go with a result: what was compared, and what to beware of."""

from collections.abc import Iterator

from ...common.labels import FEW_CLASSES
from ..result_types import Comparison, Contrast, Finding
from . import answer, passages, wording
from .wording import listing, quoted, shortened, texts

_CLASSES_NAMED = 5
# So many classes of numbers are likelier a measurement than a rating.
_MANY_NUMBERS = 50
# Of two percentages, one that is this many times the other looks higher to a reader.
_CLEARLY = 1.2
# A reader who divides the percentages distrusts a ratio that is this many times off.
_FAR_OFF = 2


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
    opening = [*filter(None, [comparison.title]), *answer.sentences(contrast)]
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
    are_numbers = all(isinstance(x, int | float) for x in comparison.classes)
    if not contrast.findings:
        lines.append(nothing_found(contrast))
        if are_numbers and len(comparison.classes) >= _MANY_NUMBERS:
            lines.append(
                f"The labels are {len(comparison.classes):,} different numbers. If they measure "
                "something, group them in ranges, as in relabel({'low': '0..6'}, rest='high') or "
                "--class low=0..6 --rest high."
            )
    elif (
        contrast.theming
        and not contrast.theming.outcome
        and are_numbers
        and len(comparison.classes) > 2
    ):
        ratings = sorted(comparison.classes)
        n = 2 * len(ratings) // 5
        low, high, every = (f"{x[0]}..{x[-1]}" for x in (ratings[:n], ratings[-n:], ratings))
        lines.append(
            "If the labels are ratings, group them to see what each theme costs, as in "
            f"relabel({{'low': '{low}', 'high': '{high}'}}) or --class low={low} "
            f"--class high={high}."
            + f" To count all the texts together, make one class: --class all={every}."
            * is_codebook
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
    if any(map(_belies_its_shares, contrast.findings)):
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


def _belies_its_shares(finding: Finding) -> bool:
    if finding.share > _CLEARLY * finding.share_rest and finding.ratio < 1:
        return True
    if not wording.has_estimate(finding):
        return False
    return not 1 / _FAR_OFF < finding.share / finding.share_rest / finding.ratio < _FAR_OFF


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
