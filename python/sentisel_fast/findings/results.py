"""What ``contrast`` and ``themes`` return."""

import difflib
import html
import re
import shutil
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import archive, checks, escaping
from ..common.atomic import write_text
from ..output import frame
from ..report import Report
from . import pickling
from .presentation import export, summary, terminal
from .presentation.page import page
from .result_types import Contrast, Finding

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# The most findings that printing shows. The table has them all.
_MOST_SHOWN = 200


class Findings:
    """The phrases that set each class apart, with their examples and trends.

    It needs neither the reviews nor any file, so it can be pickled and sent. E-mail addresses in
    its quotes are masked wherever it is shown, written or pickled.
    """

    def __init__(self, contrast: Contrast) -> None:
        self.contrast = contrast

    @property
    def report(self) -> Report:
        """Rows read, used and skipped."""
        return self.contrast.report

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each finding, by class and then best first.

        ``documents`` are the class's texts that hold the ``phrase`` or any of its ``variants``.
        ``share`` is their share of the class, and ``share_rest`` the same outside it. ``ratio`` is
        how many times as common they are among texts of like length and the same ``within``, with a
        95% interval from ``ratio_low`` to ``ratio_high``. ``q`` is the false discovery rate at
        which the row stands.

        A table of themes has ``theme`` and ``phrases``, and with an outcome also ``impact``,
        ``impact_low`` and ``impact_high``. Without labels it ends at ``share``, or has the impact.
        """
        return frame(export.columns(self.contrast, self.contrast.findings))

    def examples(self, phrase: str, k: int = 3, label: Any = None) -> "pd.DataFrame":
        """Passages that show a finding or a theme, the most typical first.

        Parameters
        ----------
        phrase : str
            Its name, or one of its phrases.
        k : int, default 3
            The most passages. Up to 20 are kept.
        label : optional
            The class, where several have the phrase. By default the one with the highest ratio.

        Returns
        -------
        DataFrame
            Each ``passage`` is about a sentence of a text of the ``class``, and is ``left``,
            ``match`` and ``right`` together. ``file`` and ``row`` name the text, and
            ``text[start:end]`` is the match in it.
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
        """How common each row of the table is for each value of a field.

        Parameters
        ----------
        field : str
            One of the ``fields`` that the call was given, such as ``"date:quarter"``.
        phrase : str, optional
            Follow only this finding or theme.

        Returns
        -------
        DataFrame
            A row for each finding and each value in order. ``documents`` of the class's ``total``
            hold the finding, which is its ``share``. ``share_rest`` is the same outside the class,
            and ``share_all`` in all the texts. ``share_adjusted`` is ``share_all`` had the texts
            always been equally long, with a 95% band from ``low`` to ``high``. A share of no texts
            is NaN.

            ``direction`` is that of the share in all texts: ``"rising"``, ``"falling"``,
            ``"spike"`` if the last value stands out, or ``"none"``. Only dates and numbers have
            one, and at most one in twenty is expected by chance.
        """
        self._require_trend(field)
        places = list(range(len(self.contrast.findings)))
        if phrase is not None:
            wanted = self._finding(phrase, None).phrase
            places = [at for at, x in enumerate(self.contrast.rows) if x.phrase == wanted]
        return frame(export.trend_columns(self.contrast, field, places))

    def plot(self, k: int = 20) -> "Figure":
        """Draws the table, for up to 12 classes. It needs the ``plot`` extra.

        Parameters
        ----------
        k : int, default 20
            The most rows of each class.

        Returns
        -------
        matplotlib.figure.Figure
            The ratios of findings with their intervals, or the shares of themes and their impact.
        """
        figure: Figure = export.picture(self.contrast, checks.whole_number("k", k))
        return figure

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Makes a page of under 1.5 MB that fetches nothing.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to.

        Returns
        -------
        str
            The page.
        """
        return write_text(path, page(self.contrast))

    def __repr__(self) -> str:
        shown, more = self._shown()
        width = max(shutil.get_terminal_size((120, 24)).columns, 80)
        return "\n".join([*terminal.lines(self.contrast, width, places=shown), *more])

    def _repr_html_(self) -> str:
        shown, more = self._shown()
        sentences = [*summary.introduction(self.contrast), *summary.notes(self.contrast), *more]
        text = "<br>".join(html.escape(escaping.visible(x)) for x in sentences)
        table = export.table_to_read(self.contrast, shown).to_html() if shown else ""
        # Jupyter would align the words to the right, as it does the numbers.
        table = re.sub("<(t[dh])>", r'<\1 style="text-align:left">', table)
        # The classes keep Jupyter and Colab from reading $...$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{text}</p>{table}</div>'

    def __getstate__(self) -> dict[str, Any]:
        return archive.versioned(pickling.state(self.contrast))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.contrast = pickling.restored(archive.current("Findings", state))

    def _require_trend(self, field: str) -> None:
        if field not in self.contrast.trends:
            call = "themes" if self.contrast.theming else "contrast"
            raise ValueError(
                f"No trend was kept for {field!r}, only for {list(self.contrast.trends)}. "
                f"Run {call} again with {field!r} among its fields (--trend {field})."
            )

    def _shown(self) -> tuple[list[int], list[str]]:
        """The places of the findings to print, and a line that says so if they are not all."""
        numbers = np.array([finding.number for finding in self.contrast.findings])
        ranks = np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
        # The classes take turns, so that the first few do not fill the screen.
        shown = np.sort(np.argsort(ranks, kind="stable")[:_MOST_SHOWN]).tolist()
        if len(shown) == len(numbers):
            return shown, []
        more = f"These are {_MOST_SHOWN} of {len(numbers):,} findings, the first of each class."
        return shown, [f"{more} The table has them all."]

    def _finding(self, phrase: str, label: Any) -> Finding:
        classes = self.contrast.comparison.classes
        own = [x for x in self.contrast.rows if label is None or classes[x.number] == label]
        typed = " ".join(str(phrase).split()).casefold()
        found = (
            [x for x in own if x.phrase == phrase]
            or [x for x in own if x.phrase.casefold() == typed]
            or [x for x in own if typed in map(str.casefold, x.variants)]
        )
        if not found:
            alike = difflib.get_close_matches(typed, [x.phrase for x in own], 1)
            kind = "theme" if self.contrast.theming else "finding"
            raise ValueError(
                f"{phrase!r} is not a {kind}{'' if label is None else f' of class {label!r}'}. "
                + (f"Did you mean {alike[0]!r}? " if alike else "")
                + "For any other phrase, use find."
            )
        return max(found, key=lambda finding: (bool(finding.quotes), finding.ratio))


class Themes(Findings):
    """What the texts of each class are about, how many say so, and how it goes with an outcome.

    A theme is a named set of phrases. All that ``Findings`` has works for themes too, with a
    theme's name, or one of its phrases, as the ``phrase``.
    """

    @property
    def verdicts(self) -> "pd.DataFrame":
        """Like ``table``, for the groups that only restate the label, as "worst, terrible" does."""
        verdicts = self.contrast.rows[len(self.contrast.findings) :]
        return frame(export.columns(self.contrast, verdicts))

    @property
    def codebook(self) -> dict[str, list[str]]:
        """The phrases of each theme, by its name, as ``themes`` and ``tag`` take them."""
        return {theme.phrase: list(theme.variants) for theme in self.contrast.findings}

    def outcome_trend(self, field: str) -> "pd.DataFrame":
        """The mean outcome of the compared texts, for each value of a field.

        Parameters
        ----------
        field : str
            One of the ``fields`` that the call was given, such as ``"date:quarter"``.

        Returns
        -------
        DataFrame
            A row for each value in order, with its ``documents``, their ``mean``, its 95% interval
            from ``low`` to ``high``, and a ``direction`` as in ``trend``, which is never a spike.
        """
        self._require_trend(field)
        if not (self.contrast.theming and self.contrast.theming.outcome_trends):
            raise ValueError("There is no outcome. Run themes again with outcome= (--outcome).")
        sizes, means, margins, direction = self.contrast.theming.outcome_trends[field]
        figures = {
            "documents": sizes,
            "mean": means,
            "low": means - margins,
            "high": means + margins,
        }
        figures |= {"direction": np.full(len(sizes), direction, dtype=object)}
        name = f"{field} (field)" if field in figures else field
        return frame({name: self.contrast.trends[field].values, **figures})

    def save_codebook(self, path: str | PathLike[str], force: bool = False) -> None:
        """Writes the themes as a table with the columns ``theme`` and ``phrase``, to edit.

        Parameters
        ----------
        path : str or path
            It ends in ``.csv``, ``.xlsx``, ``.json``, ``.jsonl`` or ``.parquet``.
        force : bool, default False
            Replace the file if it exists. Otherwise that is an error, since it may hold edits.
        """
        from .themes import codebook

        codebook.save(self.codebook, path, force)
