"""A result as tables, and in a file of the kind that its ending names."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ...common import escaping
from ...common.atomic import write_text
from ...output import PICTURE_ENDINGS
from ...output.tables import Table
from ..result_types import Contrast, Finding
from ..statistics.trends import adjusted_shares
from . import passages, summary, wording
from .page import page

_COMPARED = ("share_rest", "ratio", "ratio_low", "ratio_high", "q")
_IMPACT = ("impact", "impact_low", "impact_high")


def columns(contrast: Contrast, rows: Sequence[Finding]) -> dict[str, Any]:
    """Those of ``Findings.table``, for some of the result's ``rows``."""
    classes, theming = contrast.comparison.classes, contrast.theming
    names = np.array([x.phrase for x in rows], dtype=object)
    phrases = [list(x.variants) for x in rows]
    compared = _COMPARED if len(classes) > 1 else ()
    figures = {
        "documents": np.array([x.documents for x in rows], dtype=np.int64),
        **{
            name: np.array([getattr(x, name) for x in rows], float) for name in ("share", *compared)
        },
    }
    labels = [classes[x.number] for x in rows]
    if not theming:
        return {"class": labels, "phrase": names, **figures, "variants": phrases}
    if theming.outcome is not None:
        impacts = np.array([x.impact or [np.nan] * 3 for x in rows], float).reshape(-1, 3)
        figures |= dict(zip(_IMPACT, impacts.T, strict=True))
    return {"class": labels, "theme": names, "phrases": phrases, **figures}


def trend_columns(contrast: Contrast, field: str, places: list[int]) -> dict[str, Any]:
    """Those of ``Findings.trend``, for the result's rows at ``places``."""
    values, sizes, inside, outside, expected, directions = contrast.trends[field]
    every_row = contrast.rows
    rows = [every_row[at] for at in places]
    inside, outside, everyone = inside[places], outside[places], sizes.sum(axis=0)
    totals = sizes[[x.number for x in rows]]
    figures: dict[str, Any] = {"documents": inside, "total": totals}
    with np.errstate(invalid="ignore"):
        figures |= {"share": inside / totals, "share_rest": outside / (everyone - totals)}
        if expected is not None and directions is not None:
            adjusted = adjusted_shares(inside + outside, everyone, expected[places].astype(float))
            figures["share_all"] = (inside + outside) / everyone
            figures |= dict(zip(["share_adjusted", "low", "high"], adjusted, strict=True))
            own = np.array([directions[at] for at in places], dtype=object)
            figures["direction"] = own.repeat(len(values))
    keys = {
        "class": [contrast.comparison.classes[x.number] for x in rows for _ in values],
        "theme" if contrast.theming else "phrase": [x.phrase for x in rows for _ in values],
    }
    name = f"{field} (field)" if field in keys | figures else field
    return keys | {name: values * len(rows)} | {key: x.ravel() for key, x in figures.items()}


def table(contrast: Contrast) -> Table:
    """With exact numbers, for programs."""
    own = columns(contrast, contrast.findings)
    return Table({name: x if isinstance(x, list) else x.tolist() for name, x in own.items()})


def table_to_read(contrast: Contrast, places: Sequence[int]) -> Table:
    """With round numbers and an example, for people."""
    comparison, theming = contrast.comparison, contrast.theming
    places = [at for own in wording.by_class(contrast, places).values() for at in own]
    rows = [contrast.findings[at] for at in places]
    cells: dict[str, list[Any]] = {
        "class": [str(comparison.classes[x.number]) for x in rows],
        "theme" if theming else "phrase": [x.phrase for x in rows],
        "documents": [x.documents for x in rows],
        "share": [wording.percent(x.share) for x in rows],
    }
    if len(comparison.classes) > 1:
        cells["share_rest"] = [wording.percent(x.share_rest) for x in rows]
        cells["ratio"] = [*map(wording.ratio, rows)]
        cells["interval"] = [*map(wording.interval, rows)]
    if theming and theming.outcome is not None:
        impact = wording.impact_format(contrast)
        cells["impact"] = [impact(x.impact[0]) if x.impact else "" for x in rows]
    numeric = list(cells)[2:]
    if any(directions := [wording.direction(contrast, at) for at in places]):
        cells["trend"] = directions
    if theming:
        cells["phrases"] = [wording.shortened(", ".join(x.variants), 80) for x in rows]
    examples = ([passages.readable(x, comparison.html) for x in row.quotes[:1]] for row in rows)
    cells["example"] = ["".join(x[0]) if x else "" for x in examples]
    return Table(cells, numeric=numeric)


def check_extras(paths: Iterable[Path]) -> None:
    """Raises before any work if one of ``paths`` needs an extra that is missing."""
    if any(path.suffix.lower() in PICTURE_ENDINGS for path in paths):
        import_module("...output.plots", __package__)


def save(contrast: Contrast, path: Path) -> None:
    every_row = range(len(contrast.findings))
    match path.suffix.lower():
        case ".html":
            write_text(path, page(contrast))
        case ".md":
            notes = escaping.markdown(
                " ".join([*summary.introduction(contrast), *summary.notes(contrast)])
            )
            write_text(path, f"{table_to_read(contrast, every_row).to_markdown()}\n{notes}\n")
        case ".tex":
            table_to_read(contrast, every_row).save(path)
        case ending if ending in PICTURE_ENDINGS:
            from ...output import plots

            plots.save(picture(contrast), path)
        case _:
            table(contrast).save(path)


def picture(contrast: Contrast, k: int = 20) -> Any:
    from ...output.plots import new_figure
    from .plots import draw

    with new_figure() as figure:
        draw(figure, contrast, k)
    return figure
