"""Findings in words and round numbers, the same in the terminal, the page and the picture."""

import html
import re
from collections.abc import Sequence
from typing import Any

from ..records import Comparison, Contrast, Finding, Quote

_CLASSES_NAMED = 5
_MARKUP = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*=[^<>]*)?\s*/?>|\\r|\\n")
_TAGS = re.compile(r"</?(a|b|br|div|em|font|h\d|i|img|li|ol|p|span|strong|u|ul)\b", re.IGNORECASE)


def introduction(contrast: Contrast) -> list[str]:
    return [compared(contrast.comparison), *caveats(contrast.comparison, contrast.findings)]


def compared(comparison: Comparison) -> str:
    """One sentence that says what was compared, and what was allowed for."""
    classes, sizes = comparison.classes, comparison.sizes
    if len(classes) == 2:
        first = f"{sizes[0]:,} “{classes[0]}” {'text was' if sizes[0] == 1 else 'texts were'}"
        text = f"{first} compared with {sizes[1]:,} “{classes[1]}” one{'s' * (sizes[1] != 1)}"
    else:
        names = [f"“{name}”" for name in classes]
        listed = f" ({_listing(names)})" if len(classes) <= _CLASSES_NAMED else ""
        text = (
            f"Each of {len(classes):,} classes{listed} was compared with all the others, "
            f"in {sum(sizes):,} texts"
        )
    if comparison.near is not None:
        text += f", on the {comparison.window} words on each side of “{comparison.near}”"
    allowed = ["length", "repeated texts"]
    allowed += [] if comparison.within is None else [comparison.within]
    allowed += [] if comparison.source is None else [f"many texts from one {comparison.source}"]
    return f"{text}, allowing for {_listing(allowed)}."


def caveats(comparison: Comparison, findings: Sequence[Finding]) -> list[str]:
    """What a reader must know about a result that is empty, or that rests on few of the texts."""
    lines = []
    if not findings:
        rest = ", or comes from one source" * (comparison.source is not None)
        aside = f", apart from what is slight or only grammar{rest}"
        lines.append(f"Nothing differs beyond chance{aside if comparison.n_significant else ''}.")
    if not comparison.n_tests:
        lines.append("No phrase was tested, since none is in as many texts as min_df asks.")
    elif 2 * comparison.comparable < sum(comparison.sizes):
        alike = "length" if comparison.within is None else f"length and {comparison.within}"
        few, amount = f"Only {comparison.comparable:,}", "little"
        if not comparison.comparable:
            few, amount = "None", "nothing"
        lines.append(
            f"{few} of the {sum(comparison.sizes):,} texts have one of another class that is like "
            f"them in {alike}, so {amount} could be compared."
        )
    return lines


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


def times(ratio: float) -> str:
    return f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:,.0f}"


def interval(finding: Finding) -> str:
    return f"({times(finding.ratio_low)}-{times(finding.ratio_high)})"


def readable(quote: Quote, is_html: bool) -> list[str]:
    """Its left, match and right on one line, and without markup if the texts have any."""

    def plain(text: str) -> str:
        if is_html:
            text = _MARKUP.sub(lambda x: " " if x[0][0] != "<" or _TAGS.match(x[0]) else x[0], text)
            text = re.sub(r"&(amp;)?(#?\w+;)", lambda x: html.unescape(f"&{x[2]}"), text)
        return re.sub(r"\s+", " ", text)

    return [plain(quote.left).lstrip(), plain(quote.match), plain(quote.right).rstrip()]


def shortened(value: Any, longest: int) -> str:
    text = str(value)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _listing(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}"
