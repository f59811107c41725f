"""What ``contrast`` returns."""

import difflib
import html
import shutil
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import checks, escaping
from ..common.atomic import write_text
from ..output import frame
from ..report import Report
from .presentation import export, terminal, wording
from .presentation.page import page
from .records import Contrast, Finding

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# The most findings that printing shows. The table has them all.
_MOST_SHOWN = 200


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The phrases that set each class apart, with their examples and trends.

    It needs neither the reviews nor any file, so it can be pickled and sent.
    """

    contrast: Contrast

    @property
    def report(self) -> Report:
        """Rows read, used and skipped. Repeats of a text within its class are skipped."""
        return self.contrast.report

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each finding, by class and then best first.

        ``documents`` are the class's different texts that hold the ``phrase``. ``share`` is their
        share of the class, and ``share_rest`` the same outside it. ``ratio`` is how many times as
        common it is among documents of like length and the same ``within``, with a 95% interval
        from ``ratio_low`` to ``ratio_high``. ``q`` is the false discovery rate at which it stands,
        and ``variants`` lists the phrases that were folded into it.
        """
        return frame(export.columns(self.contrast))

    def examples(self, phrase: str, k: int = 3, label: Any = None) -> "pd.DataFrame":
        """Up to ``k`` passages that show a finding, the most typical first, of the 20 kept.

        Each ``passage`` is about a sentence of a document of the class, and is ``left``, ``match``
        and ``right`` together. ``file`` and ``row`` name the document, and ``text[start:end]`` is
        the match in it. ``label`` picks the class where several have the phrase; by default it is
        the one with the highest ratio.
        """
        finding = self._finding(phrase, label)
        quotes = finding.quotes[: checks.whole_number("k", k)]
        names = "file", "row", "start", "end", "left", "match", "right"
        return frame(
            {
                "class": [self.contrast.comparison.classes[finding.number]] * len(quotes),
                "passage": [x.left + x.match + x.right for x in quotes],
                **{name: [getattr(x, name) for x in quotes] for name in names},
            }
        )

    def trend(self, field: str, phrase: str | None = None) -> "pd.DataFrame":
        """A row for each finding, or just for ``phrase``, and each value of ``field`` in order.

        ``documents`` of the class's ``total`` with that value hold the phrase, which is its
        ``share``. ``share_rest`` is the same outside the class. A share of no documents is NaN.
        """
        if field not in self.contrast.trends:
            raise ValueError(
                f"No trend was kept for {field!r}, only for {list(self.contrast.trends)}. "
                f"Run contrast again with {field!r} among its fields (--trend {field})."
            )
        values, sizes, inside, outside = self.contrast.trends[field]
        wanted = None if phrase is None else self._finding(phrase, None).phrase
        rows = [at for at, x in enumerate(self.contrast.findings) if wanted in (None, x.phrase)]
        findings = [self.contrast.findings[at] for at in rows]
        totals = sizes[[x.number for x in findings]]
        with np.errstate(invalid="ignore"):
            shares, rest = inside[rows] / totals, outside[rows] / (sizes.sum(axis=0) - totals)
        keys = {
            "class": [self.contrast.comparison.classes[x.number] for x in findings for _ in values],
            "phrase": [x.phrase for x in findings for _ in values],
        }
        figures = {"documents": inside[rows], "total": totals, "share": shares, "share_rest": rest}
        name = f"{field} (field)" if field in keys | figures else field
        columns = {name: values * len(rows)} | {key: x.ravel() for key, x in figures.items()}
        return frame(keys | columns)

    def plot(self, k: int = 20) -> "Figure":
        """Draws the first ``k`` findings of up to 12 classes, with their intervals."""
        figure: Figure = export.picture(self.contrast, checks.whole_number("k", k))
        return figure

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """A page of under 1.5 MB that fetches nothing, also written to ``path`` if given."""
        return write_text(path, page(self.contrast))

    def __repr__(self) -> str:
        shown, more = self._shown()
        width = max(shutil.get_terminal_size((120, 24)).columns, 80)
        return "\n".join([*terminal.lines(shown, width), *more])

    def _repr_html_(self) -> str:
        shown, more = self._shown()
        sentences = html.escape(escaping.visible(" ".join([*wording.introduction(shown), *more])))
        table = export.table_to_read(shown).to_html() if shown.findings else ""
        # The classes keep Jupyter and Colab from reading $...$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{sentences}</p>{table}</div>'

    def _shown(self) -> tuple[Contrast, list[str]]:
        """The part to print, and a line that says so if it is not all."""
        findings = self.contrast.findings
        if len(findings) <= _MOST_SHOWN:
            return self.contrast, []
        numbers = np.array([finding.number for finding in findings])
        ranks = np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
        # The classes take turns, so that the first few do not fill the screen.
        shown = [findings[at] for at in np.sort(np.argsort(ranks, kind="stable")[:_MOST_SHOWN])]
        more = f"These are {_MOST_SHOWN} of {len(findings):,} findings, the first of each class."
        return self.contrast._replace(findings=shown), [f"{more} The table has them all."]

    def _finding(self, phrase: str, label: Any) -> Finding:
        classes = self.contrast.comparison.classes
        own = [x for x in self.contrast.findings if label is None or classes[x.number] == label]
        typed = " ".join(str(phrase).split()).casefold()
        found = (
            [x for x in own if x.phrase == phrase]
            or [x for x in own if x.phrase.casefold() == typed]
            or [x for x in own if typed in map(str.casefold, x.variants)]
        )
        if not found:
            alike = difflib.get_close_matches(typed, [x.phrase for x in own], 1)
            raise ValueError(
                f"{phrase!r} is not a finding{'' if label is None else f' of class {label!r}'}. "
                + (f"Did you mean {alike[0]!r}? " if alike else "")
                + "For any other phrase, use find."
            )
        return max(found, key=lambda finding: finding.ratio)
