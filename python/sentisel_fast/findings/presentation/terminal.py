"""A result as lines that fit a terminal."""

from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from ...common import escaping
from ...common.labels import FEW_CLASSES
from ..result_types import Contrast
from . import passages, summary, wording

_WIDEST_PHRASE, _WIDEST_THEME = 32, 44
# With less room than this beside the figures, an example gets a line of its own.
_NARROWEST_EXAMPLE = 36


def lines(
    contrast: Contrast,
    width: int,
    escape: Callable[[str], str] = escaping.visible,
    bold: Callable[[str], str] = str,
    places: Sequence[int] | None = None,
) -> Iterator[str]:
    """For each class its size, and then its rows, or those at ``places``, each with an example.

    Of many classes, those without rows are only counted.
    """
    comparison, findings = contrast.comparison, contrast.findings
    places = range(len(findings)) if places is None else places
    for sentence in summary.introduction(contrast):
        yield from _wrapped(escape(sentence), width) or [""]
    figures = dict(zip(places, _figures(contrast, places, escape, width), strict=True))
    by_class = wording.by_class(contrast, places)
    verdicts = wording.by_class(contrast, range(len(findings), len(rows := contrast.rows)))
    is_long = len(by_class) > FEW_CLASSES
    for number, own in by_class.items():
        if is_long and not own:
            continue
        size = wording.texts(comparison.sizes[number])
        size += "" if own or not findings else f", {summary.nothing_in_class(contrast, number)}"
        label = _cut(escape(str(comparison.classes[number])), width - len(size) - 2)
        yield from ["", f"{bold(label)}: {size}"]
        for at in own:
            start, room = figures[at], width - cell_len(figures[at]) - 2
            if contrast.theming or room < _NARROWEST_EXAMPLE or not findings[at].quotes:
                yield _cut(start.rstrip(), width)
                start, room = " " * 4, width - 6
            if contrast.theming:
                yield f"{start}  {_cut(escape(', '.join(findings[at].variants)), room)}"
            for quote in findings[at].quotes[:1]:
                left, match, right = map(escape, passages.readable(quote, comparison.html))
                marks = [escape("“"), escape("”")] if contrast.theming else ["", ""]
                left, match, right = _fitted(left, match, right, room - cell_len("".join(marks)))
                yield f"{start}  {marks[0]}{left}{bold(match)}{right}{marks[1]}"
        if names := [wording.quoted(rows[at].phrase) for at in verdicts[number]]:
            yield _cut(escape(f"  Verdicts, set aside: {', '.join(names)}"), width)
    notes = [*summary.notes(contrast)]
    if is_long and findings and (n_empty := [*by_class.values()].count([])):
        notes.insert(0, f"No finding is shown for {n_empty:,} of the classes.")
    yield from [""] * bool(notes)
    for sentence in notes:
        yield from _wrapped(escape(sentence), width)


def _figures(
    contrast: Contrast, places: Sequence[int], escape: Callable[[str], str], width: int
) -> list[str]:
    """The name and figures of each row, in aligned columns."""
    theming, rows = contrast.theming, [contrast.findings[at] for at in places]
    # Each column is aligned to the right, or else to the left.
    columns = [([wording.percent(x.share) for x in rows], True)]
    if len(contrast.comparison.classes) > 1:
        columns += [
            (["vs"] * len(rows), True),
            ([wording.percent(x.share_rest) for x in rows], True),
        ]
        if theming and theming.is_codebook:
            differences = [*map(wording.difference, rows)]
            columns += [([f" {escape(amount)}" for amount, _ in differences], True)]
            columns += [([side for _, side in differences], False)]
        else:
            columns += [([f" {escape(wording.ratio(x))}" for x in rows], True)]
        if not theming:
            columns += [([x and f"({x})" for x in map(wording.interval, rows)], False)]
    if theming:
        impact = wording.impact_format(contrast)
        columns += [([f" impact {impact(x.impact[0])}" if x.impact else "" for x in rows], False)]
    columns += [
        ([x and f" {x}" for x in (wording.direction(contrast, at) for at in places)], False)
    ]
    aligned = [_aligned(cells, to_right) for cells, to_right in columns if any(cells)]
    figures = [" ".join(cells) for cells in zip(*aligned, strict=True)]
    room = max(width - max(map(cell_len, figures), default=0) - 4, width // 4)
    widest = min(_WIDEST_THEME if theming else _WIDEST_PHRASE, room)
    names = _aligned([_cut(escape(x.phrase), widest) for x in rows], to_right=False)
    return [f"  {name}  {own}" for name, own in zip(names, figures, strict=True)]


def _aligned(cells: list[str], to_right: bool) -> list[str]:
    width = max(map(cell_len, cells), default=0)
    gaps = (" " * (width - cell_len(cell)) for cell in cells)
    return [gap + cell if to_right else cell + gap for cell, gap in zip(cells, gaps, strict=True)]


def _wrapped(text: str, width: int) -> list[str]:
    """As ``textwrap`` would, but a Chinese character takes two cells."""
    wrapped: list[str] = []
    for word in text.split():
        if wrapped and cell_len(f"{wrapped[-1]} {word}") <= width:
            wrapped[-1] += f" {word}"
        else:
            wrapped += chop_cells(word, max(width, 2))
    return wrapped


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
