"""Findings as a table, a page or a picture, in a file of the kind that its ending names."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ...common import escaping
from ...common.atomic import write_text
from ...output import PICTURE_ENDINGS, tables
from ...output.tables import Table
from ..records import Contrast
from . import wording
from .page import page

_FIGURES = ("share", "share_rest", "ratio", "ratio_low", "ratio_high", "q")


def columns(contrast: Contrast) -> dict[str, Any]:
    """Those of ``Findings.table``."""
    findings = contrast.findings
    return {
        "class": [contrast.comparison.classes[x.number] for x in findings],
        "phrase": np.array([x.phrase for x in findings], dtype=object),
        "documents": np.array([x.documents for x in findings], dtype=np.int64),
        **{name: np.array([getattr(x, name) for x in findings], dtype=float) for name in _FIGURES},
        "variants": [list(x.variants) for x in findings],
    }


def table(contrast: Contrast, **replaced: Any) -> Table:
    """With exact numbers, for programs."""
    plain = {
        name: x if isinstance(x, list) else x.tolist() for name, x in columns(contrast).items()
    }
    return Table.from_columns(plain | replaced)


def table_to_read(contrast: Contrast) -> Table:
    """With round numbers and an example, for people."""
    names = ["class", "phrase", "documents", "share", "share_rest", "ratio", "interval", "example"]
    rows = [
        (
            str(contrast.comparison.classes[x.number]),
            x.phrase,
            x.documents,
            wording.percent(x.share),
            wording.percent(x.share_rest),
            f"{wording.times(x.ratio)}×",
            wording.interval(x).strip("()"),
            "".join(wording.readable(x.quotes[0], contrast.comparison.html)),
        )
        for x in contrast.findings
    ]
    return Table(names, rows, [False, False, *[True] * 5, False], tables.five_digits)


def check_extras(paths: Iterable[Path]) -> None:
    """Raises before any work if one of ``paths`` needs an extra that is missing."""
    if any(path.suffix.lower() in PICTURE_ENDINGS for path in paths):
        import_module("...output.plots", __package__)


def save(contrast: Contrast, path: Path) -> None:
    match path.suffix.lower():
        case ".html":
            write_text(path, page(contrast))
        case ".csv":
            table(contrast, variants=["; ".join(x.variants) for x in contrast.findings]).save(path)
        case ".json":
            table(contrast).save(path)
        case ".md":
            notes = " ".join(wording.introduction(contrast))
            write_text(
                path, f"{table_to_read(contrast).to_markdown()}\n{escaping.markdown(notes)}\n"
            )
        case ".tex":
            table_to_read(contrast).save(path)
        case _:
            from ...output import plots

            plots.save(picture(contrast), path)


def picture(contrast: Contrast, k: int = 20) -> Any:
    from ...output.plots import new_figure
    from .plots import draw

    with new_figure() as figure:
        draw(figure, contrast, k)
    return figure
