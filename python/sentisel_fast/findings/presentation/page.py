"""The page of findings: one file that fetches nothing, and is small enough to send."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ... import _core
from ...output import pages
from ..records import Contrast, Finding
from . import charts, wording

MOST_BYTES = 1_450_000
_TEMPLATE = Path(__file__).with_name("page.html")
_SCRIPT = _TEMPLATE.with_suffix(".js")
# No finding takes less, so a page with too many need not be rendered to be ruled out.
_FEWEST_BYTES_PER_FINDING = 450


class Detail(NamedTuple):
    """The most that the page shows: classes, findings for each class, and quotes for each."""

    classes: int
    findings: int
    quotes: int


class Section(NamedTuple):
    number: int
    # Each finding with its place among all of them.
    findings: list[tuple[int, Finding]]
    axis: charts.RatioAxis


def page(contrast: Contrast) -> str:
    by_class: list[list[tuple[int, Finding]]] = [[] for _ in contrast.comparison.classes]
    for at, finding in enumerate(contrast.findings):
        by_class[finding.number].append((at, finding))
    text = ""
    for detail in _less_and_less(len(by_class), max(map(len, by_class))):
        sections = _sections(contrast, by_class, detail)
        if sum(len(x.findings) for x in sections) * _FEWEST_BYTES_PER_FINDING < MOST_BYTES:
            text = _rendered(contrast, sections, detail)
            if len(text.encode(errors="backslashreplace")) < MOST_BYTES:
                break
    return text


def _less_and_less(classes: int, findings: int) -> Iterator[Detail]:
    yield Detail(classes, findings, quotes=5)
    yield Detail(classes, findings, quotes=2)
    while findings > 3:
        findings = max(findings * 2 // 3, 3)
        yield Detail(classes, findings, quotes=1)
    while classes:
        yield Detail(classes := classes // 2, findings, quotes=1)


def _sections(
    contrast: Contrast, by_class: list[list[tuple[int, Finding]]], detail: Detail
) -> list[Section]:
    """Where classes must be left out, the largest that have findings stay."""
    sizes = contrast.comparison.sizes
    largest = sorted(range(len(sizes)), key=lambda c: (not by_class[c], -sizes[c]))
    shown = {number: by_class[number][: detail.findings] for number in largest[: detail.classes]}
    return [
        Section(number, shown[number], charts.RatioAxis([x for _, x in shown[number]]))
        for number in sorted(shown)
    ]


def _scatters(contrast: Contrast, sections: list[Section]) -> Iterator[tuple[int, charts.Scatter]]:
    """One for each of the largest classes. With two classes, the first shows both."""
    sizes, (total, by_class) = contrast.comparison.sizes, contrast.background
    numbers = [section.number for section in sections if section.number in by_class]
    for number in numbers[:1] if len(sizes) == 2 else numbers:
        named = [
            (at, x, *((x.share, x.share_rest) if x.number == number else (x.share_rest, x.share)))
            for section in sections
            if section.number == number or len(sizes) == 2
            for at, x in section.findings[:30]
        ]
        rest = (total - by_class[number]) / (sum(sizes) - sizes[number])
        yield number, charts.Scatter(by_class[number] / sizes[number], rest, named)


def _rendered(contrast: Contrast, sections: list[Section], detail: Detail) -> str:
    script = _SCRIPT.read_text(encoding="utf-8")
    return pages.render(
        _TEMPLATE,
        contrast=contrast,
        comparison=contrast.comparison,
        sections=sections,
        scatters=list(_scatters(contrast, sections)),
        n_shown=sum(len(section.findings) for section in sections),
        ordered={field: charts.is_ordered(x.values) for field, x in contrast.trends.items()},
        detail=detail,
        charts=charts,
        wording=wording,
        file_name=lambda path: wording.shortened(Path(path).name, 40),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=_core.__version__,
    )
