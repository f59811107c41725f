"""Findings as lines that fit a terminal."""

import textwrap
from collections.abc import Callable, Iterator

from rich.cells import cell_len

from ...common import escaping
from ...common.labels import FEW_CLASSES
from ..records import Contrast, Finding
from . import wording

_WIDEST_PHRASE = 32
# With less room than this beside the figures, an example gets a line of its own.
_NARROWEST_EXAMPLE = 36


def lines(
    contrast: Contrast,
    width: int,
    escape: Callable[[str], str] = escaping.visible,
    bold: Callable[[str], str] = str,
) -> Iterator[str]:
    """For each class its size, and then a line with one example for each of its findings.

    Of many classes, those without findings are only counted.
    """
    comparison, findings = contrast.comparison, contrast.findings
    for sentence in wording.introduction(contrast):
        yield from textwrap.wrap(escape(sentence), width)
    cells = [_cells(finding, escape, min(_WIDEST_PHRASE, width // 3)) for finding in findings]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    by_class: list[list[int]] = [[] for _ in comparison.classes]
    for at, finding in enumerate(findings):
        by_class[finding.number].append(at)
    is_long = len(by_class) > FEW_CLASSES
    for label, size, places in zip(comparison.classes, comparison.sizes, by_class, strict=True):
        if is_long and not places:
            continue
        count = wording.texts(size) + ("" if places or not findings else ", nothing beyond chance")
        yield ""
        yield f"{bold(_cut(escape(str(label)), width - len(count) - 2))}: {count}"
        for at in places:
            phrase, share, rest, ratio, interval = map(_padded, cells[at], widths, "<><><")
            figures = f"  {phrase}  {share} vs {rest}  {ratio} {interval}"
            room = width - cell_len(figures) - 2
            left, match, right = map(
                escape, wording.readable(findings[at].quotes[0], comparison.html)
            )
            if room < _NARROWEST_EXAMPLE:
                yield figures.rstrip()
                figures, room = " " * 4, width - 6
            left, match, right = _fitted(left, match, right, room)
            yield f"{figures}  {left}{bold(match)}{right}"
    if is_long and findings and not all(by_class):
        yield ""
        yield f"No finding is shown for {by_class.count([]):,} of the classes."


def _cells(finding: Finding, escape: Callable[[str], str], widest: int) -> list[str]:
    shares = map(wording.percent, (finding.share, finding.share_rest))
    ratio = escape(f"{wording.times(finding.ratio)}×")
    return [_cut(escape(finding.phrase), widest), *shares, ratio, wording.interval(finding)]


def _padded(cell: str, width: int, side: str) -> str:
    gap = " " * (width - cell_len(cell))
    return cell + gap if side == "<" else gap + cell


def _fitted(left: str, match: str, right: str, room: int) -> tuple[str, str, str]:
    """The match, and as much of each side as fits in ``room`` cells."""
    match = _cut(match, room)
    room -= cell_len(match)
    left = _cut(left[::-1], max(room // 2, room - cell_len(right)))[::-1]
    return left, match, _cut(right, room - cell_len(left))


def _cut(text: str, room: int) -> str:
    """The start of ``text`` in at most ``room`` cells, ending at a word's end if one is near."""
    if cell_len(text) <= room:
        return text
    text = text[: max(room, 0)]
    while text and cell_len(text) > room - 3:
        text = text[:-1]
    words = text.rpartition(" ")[0]
    return (words if len(text) - len(words) < 12 else text) + "..." * (room >= 3)
