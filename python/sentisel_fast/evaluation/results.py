"""What ``evaluate`` returns: its tables, and the ways to show and write them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core, output
from ..common import archive, checks
from ..common.atomic import write_text
from ..output import pages
from ..output.tables import Table
from . import comparison, description
from .comparison import MethodScore
from .description import Rows
from .metrics import METRICS, score
from .outcome import Outcome
from .settings import ALL, BASELINE, Cell, Grid

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Destination = str | PathLike[str] | None
LEAK_NOTE = "corpus: terms were ranked with the test labels in view, so scores are inflated."
# The tables that take a metric, and the rest.
SCORE_TABLES = ("summary", "by_dataset", "inflation", "means", "compare", "anova", "post_hoc")
OTHER_TABLES = ("table", "datasets", "top_terms", "overlap", "stability", "composition")


class Results:
    """The outcome of ``evaluate``. Every table is a pandas frame.

    ``metric`` is ``"accuracy"``, ``"precision"``, ``"recall"``, ``"f1"`` or ``"f1_micro"``; the
    middle three are means over the classes. Rows whose ``selection`` is ``"corpus"`` saw the test
    labels.
    """

    def __init__(self, grid: Grid, outcomes: Mapping[Any, Outcome]) -> None:
        self._grid, self._outcomes = grid, outcomes

    def __getstate__(self) -> dict[str, Any]:
        outcomes = {name: outcome.to_plain() for name, outcome in self._outcomes.items()}
        return archive.versioned({"grid": vars(self._grid), "outcomes": outcomes})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("Results", state)
        self._grid = Grid(**state["grid"])
        self._outcomes = {name: Outcome.from_plain(x) for name, x in state["outcomes"].items()}

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each dataset, protocol, method, k, classifier and fold, with every metric.

        The rows of ``k="all"`` are the same under every method.
        """
        grid, rows = self._grid, []
        cells = [
            Cell(protocol, method, k, classifier)
            for protocol in grid.protocols
            for method in grid.methods
            for k in grid.sizes_of(method) + [ALL] * grid.baseline
            for classifier in grid.classifiers
        ]
        sources = [cell._replace(method=BASELINE) if cell.k == ALL else cell for cell in cells]
        for name, outcome in self._outcomes.items():
            tallies = outcome.by_split(sources)
            scores = np.stack([score(tallies, metric) for metric in METRICS], axis=-1)
            splits = list(np.ndindex(scores.shape[1:3]))
            keys = ((name, *cell, *split) for cell in cells for split in splits)
            figures = scores.reshape(-1, len(METRICS)).tolist()
            rows += [(*key, *own) for key, own in zip(keys, figures, strict=True)]
        return _frame(rows, "dataset", *Cell._fields, "repeat", "fold", *METRICS)

    def means(self, metric: str = "accuracy") -> "pd.DataFrame":
        """The score of every method, k and classifier.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            The mean and standard deviation over the folds.
        """
        rows = []
        for name, outcome in self._outcomes.items():
            cells = list(outcome.tallies)
            for cell, scores in zip(cells, score(outcome.by_split(cells), metric), strict=True):
                spread = scores.std(ddof=1) if scores.size > 1 else np.nan
                rows.append((name, *cell, scores.mean(), spread))
        return _frame(rows, "dataset", *Cell._fields, metric, "std")

    def summary(self, metric: str = "accuracy", by_classifier: bool = False) -> "pd.DataFrame":
        """One figure for each method, with the k and classifier that did best overall.

        The best of many cells is optimistic, so each fold is scored with the cell that won on the
        other folds. Under ``selection="corpus"`` the figure is the plain maximum, as in the papers.

        Parameters
        ----------
        metric : str, default "accuracy"
        by_classifier : bool, default False
            Give a figure for each classifier.

        Returns
        -------
        DataFrame
        """
        rows = [
            (name, *own.best, own.mean, own.scores.std(ddof=1))
            for classifier in (self._grid.classifiers if by_classifier else [None])
            for name, _, methods in self._method_scores(metric, classifier)
            for own in methods.values()
        ]
        if by_classifier:
            names = list(self._outcomes)
            rows.sort(key=lambda row: (names.index(row[0]), self._grid.protocols.index(row[1])))
        return _frame(rows, "dataset", *Cell._fields, metric, "std")

    def by_dataset(self, metric: str = "accuracy") -> "pd.DataFrame":
        """The summary as a paper prints it.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            A row for each dataset and a column for each method.
        """
        rows = [
            (name, protocol, *(own.mean for own in methods.values()))
            for name, protocol, methods in self._method_scores(metric)
        ]
        return _frame(rows, "dataset", "selection", *self._grid.contenders)

    def inflation(self, metric: str = "accuracy") -> "pd.DataFrame":
        """What ranking with the test labels adds. It needs ``selection="both"``.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            Each method's figure under ``fold`` and ``corpus``, and their difference.
        """
        check_table("inflation", len(self._grid.protocols) > 1)
        both = list(self._method_scores(metric))
        rows = [
            (name, method, own.mean, corpus[method].mean, corpus[method].mean - own.mean)
            for (name, _, fold), (_, _, corpus) in zip(both[::2], both[1::2], strict=True)
            for method, own in fold.items()
        ]
        return _frame(rows, "dataset", "method", "fold", "corpus", "inflation")

    def compare(self, metric: str = "accuracy") -> "pd.DataFrame":
        """A paired t-test of each two methods, corrected for overlapping training folds.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            ``difference``, ``p_value``, and ``p_holm``, which allows for the number of pairs.
        """
        overlapping = not self._has_test
        columns = "method", "other", "difference", "p_value", "p_holm"
        return self._tests(lambda x: comparison.paired_tests(x, overlapping), metric, *columns)

    def anova(self, metric: str = "accuracy") -> "pd.DataFrame":
        """The papers' one-way ANOVA over methods. It takes the folds to be independent.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            ``F`` and ``p_value`` for each dataset.
        """
        return self._tests(comparison.anova, metric, "F", "p_value")

    def post_hoc(self, metric: str = "accuracy") -> "pd.DataFrame":
        """Tukey's test of each two methods, to follow ``anova``.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        DataFrame
            ``difference`` and ``p_value`` for each pair.
        """
        return self._tests(comparison.tukey, metric, "method", "other", "difference", "p_value")

    def datasets(self) -> "pd.DataFrame":
        """The size of each dataset.

        Returns
        -------
        DataFrame
            ``documents``, ``classes``, ``terms``, and ``sparsity``, the share of zeros in the
            matrix. ``removed`` counts the training copies of test texts, or under folds the surplus
            copies of a very common text.
        """

        def size(outcome: Outcome) -> Rows:
            counts, terms = outcome.counts, outcome.whole.terms[BASELINE]
            sparsity = description.sparsity(counts, terms)
            yield counts.n_docs.sum(), len(counts.classes), len(terms), sparsity, outcome.n_removed

        frame = self._described(size, "documents", "classes", "terms", "sparsity", "removed")
        return frame if self._has_test or frame["removed"].any() else frame.drop(columns="removed")

    def top_terms(self, k: int = 10) -> "pd.DataFrame":
        """Each method's first terms on the whole corpus.

        Parameters
        ----------
        k : int, default 10
            The number of terms for each method.

        Returns
        -------
        DataFrame
            ``method``, ``rank``, and the columns of ``Counts.top``.
        """
        import pandas as pd

        k, frames = checks.whole_number("k", k), []
        for name, outcome in self._outcomes.items():
            for columns in description.top_terms(outcome, self._grid, k):
                frame = pd.DataFrame(columns)
                frame.insert(0, "dataset", [name] * len(frame))
                frames.append(frame)
        if not frames:
            return self._marked_as_corpus(
                _frame([], "dataset", "method", "rank", "term", "score", "class")
            )
        # Datasets with other classes leave gaps, which must not turn counts into floats.
        frames = [x.astype(dict.fromkeys(x.columns[6:], "Int64")) for x in frames]
        return output.frame(self._marked_as_corpus(pd.concat(frames, ignore_index=True)))

    def overlap(self) -> "pd.DataFrame":
        """The share of terms that each two methods have in common, on the whole corpus.

        Returns
        -------
        DataFrame
            A row for each k and pair of methods.
        """
        columns = "k", "method", "other", "overlap"
        return self._described(lambda x: description.overlap(x, self._grid), *columns)

    def composition(self, stop_words: Iterable[str] | None = None) -> "pd.DataFrame":
        """The kinds of terms that each method selects on the whole corpus.

        Parameters
        ----------
        stop_words : list of str, optional
            The default is NLTK's list for the analyzer's language.

        Returns
        -------
        DataFrame
            The shares of the corpus's ``stop_words`` and ``punctuation`` patterns that are
            selected, and the ``sparsity`` of the selected terms' matrix.
        """
        words = stop_words if isinstance(stop_words, str | None) else list(stop_words)
        columns = "method", "k", "stop_words", "punctuation", "sparsity"
        return self._described(lambda x: description.composition(x, self._grid, words), *columns)

    def stability(self) -> "pd.DataFrame":
        """How many of its terms a method selects again on another fold.

        Returns
        -------
        DataFrame
            The ``shared`` fraction, and ``stability``, which corrects it for chance (Kuncheva's
            index). It is empty unless several folds ranked their own terms.
        """
        rows = [
            (name, "fold", *row)
            for name, outcome in self._outcomes.items()
            for row in description.stability(outcome, self._grid)
        ]
        return _frame(rows, "dataset", "selection", "method", "k", "shared", "stability")

    def plot(self, metric: str = "accuracy") -> "Figure":
        """Score against k for each method, in a band of one standard deviation over the folds.

        Parameters
        ----------
        metric : str, default "accuracy"

        Returns
        -------
        matplotlib.figure.Figure
        """
        from ..output.plots import new_figure
        from .plots import draw_curves

        means = self.means(metric)
        with new_figure() as figure:
            draw_curves(figure, means, metric)
        return figure

    def to_csv(self, path: Destination = None, table: "str | pd.DataFrame" = "table") -> str:
        """A table as CSV.

        Parameters
        ----------
        path : str or path, optional
            Also write the text to this file.
        table : str or DataFrame, default "table"
            The name of a method that gives a table, or a frame such as ``results.summary("f1")``.

        Returns
        -------
        str
        """
        return write_text(path, self.formatted(table).to_csv())

    def to_json(self, path: Destination = None, table: "str | pd.DataFrame" = "table") -> str:
        """A table as a JSON array, with an object for each row.

        Parameters
        ----------
        path, table
            As for ``to_csv``.

        Returns
        -------
        str
        """
        return write_text(path, self.formatted(table).to_json())

    def to_markdown(self, path: Destination = None, table: "str | pd.DataFrame" = "summary") -> str:
        """A table as Markdown.

        Parameters
        ----------
        path, table
            As for ``to_csv``.

        Returns
        -------
        str
        """
        return write_text(path, self.formatted(table).to_markdown())

    def to_latex(self, path: Destination = None, table: "str | pd.DataFrame" = "summary") -> str:
        """A table as a LaTeX ``tabular``, for the ``booktabs`` package.

        Parameters
        ----------
        path, table
            As for ``to_csv``.

        Returns
        -------
        str
        """
        return write_text(path, self.formatted(table).to_latex())

    def to_html(self, path: Destination = None, metric: str = "accuracy") -> str:
        """One self-contained page with the tables and the plots.

        Parameters
        ----------
        path : str or path, optional
            Also write the page to this file.
        metric : str, default "accuracy"

        Returns
        -------
        str
        """
        from ..output.plots import inline_svg
        from .plots import draw_curves, draw_terms

        grid = self._grid
        term_plots = {
            name: inline_svg(partial(draw_terms, outcome=outcome, grid=grid))
            for name, outcome in self._outcomes.items()
            if grid.sizes
        }
        page = pages.render(
            Path(__file__).with_name("page.html"),
            grid=grid,
            scored_on="a test set" if self._has_test else grid.describe_folds(),
            version=_core.__version__,
            leak_note=LEAK_NOTE,
            get_table=partial(self.formatted, metric=metric),
            curves=inline_svg(partial(draw_curves, means=self.means(metric), metric=metric)),
            term_plots=term_plots,
        )
        return write_text(path, page)

    def formatted(self, table: "str | pd.DataFrame" = "summary", metric: str = "accuracy") -> Table:
        """A table that is ready to write, with a note if its scores are inflated.

        Parameters
        ----------
        table : str or DataFrame, default "summary"
            As for ``to_csv``.
        metric : str, default "accuracy"

        Returns
        -------
        Table
            Its ``save(path)`` takes the format from the file's ending.
        """
        if isinstance(table, str):
            check_table(table, len(self._grid.protocols) > 1)
            arguments = [metric] if table in SCORE_TABLES else []
            frame = self.table if table == "table" else getattr(self, table)(*arguments)
        else:
            # A pivot keeps its keys in the index.
            frame = table.reset_index(drop=all(name is None for name in table.index.names))
        leaks = "corpus" in frame or "corpus" in set(frame.get("selection", ()))
        return Table.from_frame(frame, LEAK_NOTE if leaks else "", numeric=["k"])

    def reports(self) -> dict[Any, str]:
        """The rows that were read, used and left out.

        Returns
        -------
        dict
            A line of text for each dataset.
        """
        lines = {}
        for name, outcome in self._outcomes.items():
            lines[name] = str(outcome.report)
            if outcome.has_test and outcome.n_removed and self._grid.splitter is None:
                lines[name] += f"; {outcome.n_removed:,} copies of test texts left out"
        return lines

    def __repr__(self) -> str:
        return self.formatted().to_text()

    def _repr_html_(self) -> str:
        return self.formatted().to_html()

    @property
    def _has_test(self) -> bool:
        return next(iter(self._outcomes.values())).has_test

    def _method_scores(
        self, metric: str, classifier: str | None = None
    ) -> Iterator[tuple[Any, str, dict[str, MethodScore]]]:
        for name, outcome in self._outcomes.items():
            for protocol in self._grid.protocols:
                methods = {}
                for method in self._grid.contenders:
                    cells = self._grid.cells(protocol, method)
                    cells = [cell for cell in cells if classifier in (None, cell.classifier)]
                    methods[method] = comparison.method_score(outcome, cells, metric)
                yield name, protocol, methods

    def _tests(
        self, test: Callable[[dict[str, MethodScore]], Rows], metric: str, *columns: str
    ) -> "pd.DataFrame":
        rows = [
            (name, protocol, *row)
            for name, protocol, methods in self._method_scores(metric)
            for row in test(methods)
        ]
        return _frame(rows, "dataset", "selection", *columns)

    def _described(self, describe: Callable[[Outcome], Rows], *columns: str) -> "pd.DataFrame":
        rows = [(name, *row) for name, own in self._outcomes.items() for row in describe(own)]
        return self._marked_as_corpus(_frame(rows, "dataset", *columns))

    def _marked_as_corpus(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Marks a table of the whole corpus's ranking, if selection="corpus" scored with it."""
        if "corpus" in self._grid.protocols:
            frame.insert(1, "selection", "corpus")
        return frame


def check_table(name: str, both_protocols: bool) -> None:
    if name not in (names := SCORE_TABLES + OTHER_TABLES):
        raise ValueError(f"No table is named {name!r}. Choose from {', '.join(names)}.")
    if name == "inflation" and not both_protocols:
        raise ValueError("inflation compares two protocols. Evaluate with selection='both'.")


def _frame(rows: list[Any], *columns: str) -> "pd.DataFrame":
    return output.frame(rows, columns=list(columns))
