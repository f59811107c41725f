"""The page of findings or themes: one file that fetches nothing, and is small enough to send."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ... import _core
from ...output import pages
from ..result_types import Contrast
from ..statistics.trends import is_ordered
from . import answer, charts, passages, summary, trend_charts, wording

_MOST_BYTES = 1_450_000
_TEMPLATES = Path(__file__).with_name("templates")
# No finding takes less, so a page with too many need not be rendered to be ruled out.
_FEWEST_BYTES_PER_FINDING = 450

# For each class that is shown, the places of its rows among those of the result.
Sections = dict[int, list[int]]


class Detail(NamedTuple):
    """The most that the page shows: classes, rows for each class, and quotes for each row."""

    classes: int
    findings: int
    quotes: int


def page(contrast: Contrast) -> str:
    n_findings, sizes = len(contrast.findings), contrast.comparison.sizes
    findings = wording.by_class(contrast, range(n_findings))
    verdicts = wording.by_class(contrast, range(n_findings, len(contrast.rows)))
    # Where classes must be left out, the largest that have findings stay.
    largest = sorted(findings, key=lambda number: (not findings[number], -sizes[number]))
    text = ""
    for detail in _less_and_less(
        len(sizes), max(map(len, [*findings.values(), *verdicts.values()]))
    ):
        kept = set(largest[: detail.classes])
        shown, aside = (
            {number: own[: detail.findings] for number, own in rows.items() if number in kept}
            for rows in (findings, verdicts)
        )
        if sum(map(len, shown.values())) * _FEWEST_BYTES_PER_FINDING < _MOST_BYTES:
            text = _rendered(contrast, shown, aside, detail)
            if len(text.encode(errors="backslashreplace")) < _MOST_BYTES:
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


def _rendered(contrast: Contrast, sections: Sections, verdicts: Sections, detail: Detail) -> str:
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    places = [at for own in sections.values() for at in own]
    own_charts = _charts_of_themes if contrast.theming else _charts_of_findings
    return pages.render(
        _TEMPLATES / ("themes.html" if contrast.theming else "findings.html"),
        contrast=contrast,
        comparison=contrast.comparison,
        rows=contrast.rows,
        sections=sections,
        verdicts={number: own for number, own in verdicts.items() if own},
        n_shown=len(places),
        n_findings=sum(
            map(len, wording.by_class(contrast, range(len(contrast.findings))).values())
        ),
        ordered={field: is_ordered(field, x.values) for field, x in contrast.trends.items()},
        detail=detail,
        answer=answer,
        charts=charts,
        trend_charts=trend_charts,
        passages=passages,
        summary=summary,
        wording=wording,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=_core.__version__,
        **own_charts(contrast, sections, places),
    )


def _charts_of_themes(contrast: Contrast, sections: Sections, places: list[int]) -> dict[str, Any]:
    def share_axis(shown: Sections) -> charts.LinearAxis:
        own = (rows[at] for places in shown.values() for at in places)
        return charts.LinearAxis(share for x in own for share in (x.share, x.share_rest))

    rows = contrast.rows
    impacts, impact = charts.impacts(contrast, places), wording.impact_format(contrast)
    return {
        "share_axis": share_axis,
        "impacts": impacts,
        "impact": impact,
        "impact_axis": charts.LinearAxis(end for x in impacts for end in (x.low, x.high)),
    }


def _charts_of_findings(
    contrast: Contrast, sections: Sections, places: list[int]
) -> dict[str, Any]:
    axis = charts.RatioAxis([contrast.findings[at] for at in places])
    return {"axis": axis, "scatters": list(_scatters(contrast, sections))}


def _scatters(contrast: Contrast, sections: Sections) -> Iterator[tuple[int, charts.Scatter]]:
    """One for each of the largest classes. With two classes, the first shows both."""
    if contrast.background is None:
        return
    sizes, (total, by_class) = contrast.comparison.sizes, contrast.background
    numbers = [number for number in sections if number in by_class]
    for number in numbers[:1] if len(sizes) == 2 else numbers:
        drawn = sections.values() if len(sizes) == 2 else [sections[number]]
        named = [
            (at, x, *((x.share, x.share_rest) if x.number == number else (x.share_rest, x.share)))
            for at, x in ((at, contrast.findings[at]) for own in drawn for at in own[:30])
        ]
        rest = (total - by_class[number]) / (sum(sizes) - sizes[number])
        yield number, charts.Scatter(by_class[number] / sizes[number], rest, named)
