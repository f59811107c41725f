"""Per-class frequencies of terms, and what can be done with them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .analyzer import Analyzer
from .common import archive, checks, labels
from .common.arrays import Scores, read_only
from .common.checks import DfRange
from .common.groups import Groups, Regrouping
from .output import frame
from .report import Report
from .scoring import merging, storing
from .scoring.columns import term_columns
from .scoring.methods import MethodLike
from .scoring.patterns import Patterns
from .scoring.ranking import Ranker
from .scoring.table import CountTable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Exact frequencies of each term in each class, as ``count`` returns them. Read-only.

    Attributes
    ----------
    terms : array of str
        In code-point order. The strings are made when this is first read.
    classes : array
        The sorted labels.
    n_docs : int array
        The number of documents in each class.
    df, tf : int arrays of classes × terms
        The documents that hold each term, and its occurrences. Each is made when it is first read,
        or raises ``MemoryLimitError`` if it cannot fit. With many classes, use ``to_sparse``.
    report : Report
        Rows read, used and skipped.
    analyzer, ngram_range
        The settings that made the terms.
    pruned : bool
        Whether ``min_df`` or ``max_df`` may have removed terms.

    Examples
    --------
    >>> from sentisel_fast import count
    >>> counts = count(["Good, good lamp", "Bad lamp"], ["pos", "neg"])
    >>> len(counts), "lamp" in counts, counts["good"].loc["pos"].to_dict()
    (3, True, {'df': 1, 'tf': 2})
    """

    table: CountTable
    report: Report
    analyzer: Analyzer | None = None
    ngram_range: tuple[int, int] = (1, 1)

    @cached_property
    def terms(self) -> NDArray[np.object_]:
        return read_only(self.table.terms.strings())

    @property
    def classes(self) -> NDArray[Any]:
        return self.table.classes

    @property
    def n_docs(self) -> NDArray[np.int64]:
        return self.table.n_docs

    @property
    def df(self) -> NDArray[np.int64]:
        return self.table.df

    @property
    def tf(self) -> NDArray[np.int64]:
        return self.table.tf

    @property
    def n_terms(self) -> int:
        return self.table.n_terms

    @property
    def pruned(self) -> bool:
        return self.table.kept is not None

    def score(self, method: MethodLike | None = None, **params: Any) -> Scores:
        """Scores every term as the method's paper does, so QER's best score is its lowest.

        Parameters
        ----------
        method : str or callable, optional
            A name such as ``"chi2"``, or a function from ``Counts`` to scores where higher is
            better. The default is ``"ig"``, or with more than 20 classes ``"llr"``.
        **params
            The method's parameters, such as ``eta=0.02`` for ``"saig"``.

        Returns
        -------
        float array
            A score for each of ``terms``.
        """
        return ranker_of(self).rank(method, params).scores()

    def top(
        self, method: MethodLike | None = None, k: int = 20, per_class: bool = False, **params: Any
    ) -> pd.DataFrame:
        """The terms that best tell the classes apart.

        Parameters
        ----------
        method : str or callable, optional
            As for ``score``.
        k : int, default 20
            The number of terms.
        per_class : bool, default False
            Give the ``k`` best terms of each class, scored against the other classes.
        **params
            The method's parameters.

        Returns
        -------
        DataFrame
            The columns are ``term``, ``score``, ``class`` (the one that the term favours), and
            ``df_<class>`` and ``tf_<class>`` for each class. With more than 20 classes, those are
            ``df_class``, ``df_rest``, ``tf_class`` and ``tf_rest``.
        """
        ranker = ranker_of(self)
        best, scores = ranker.rank(method, params, per_class).best(k)
        return frame(term_columns(ranker, method, best, scores))

    def to_frame(self) -> pd.DataFrame:
        """The counts of every term.

        Returns
        -------
        DataFrame
            The columns of ``top``, without the score.
        """
        return frame(term_columns(ranker_of(self), None, np.arange(self.n_terms)))

    def to_sparse(self) -> tuple[csr_array[np.int64], csr_array[np.int64]]:
        """The counts in a form that stays small with many classes.

        Returns
        -------
        df, tf : SciPy CSR arrays of classes × terms
        """
        from scipy.sparse import csr_array

        cells, shape = self.table.cells(), (len(self.classes), self.n_terms)
        places = cells.classes, cells.terms
        return csr_array((cells.df, places), shape), csr_array((cells.tf, places), shape)

    def plot(self, method: MethodLike | None = None, k: int = 15, **params: Any) -> Figure:
        """Draws the ``k`` best terms of each class, with the share of documents that hold them.

        Parameters
        ----------
        method : str or callable, optional
            As for ``score``.
        k : int, default 15
            The number of terms in each panel. Only the 20 largest classes get a panel.
        **params
            The method's parameters.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from .output.plots import new_figure, terms

        ranker = ranker_of(self)
        best, _ = ranker.rank(method, params, per_class=True).best(k)
        with new_figure() as figure:
            terms.draw(figure, self.table.take(best), ranker.favoured(method, best), k)
        return figure

    def relabel(self, groups: Groups, rest: Hashable = None) -> Counts:
        """Merges, renames or drops classes, without counting again.

        Parameters
        ----------
        groups : mapping
            The old labels of each new class, as in ``{"neg": [1, 2], "pos": [4, 5]}``.
        rest : label, optional
            The class of the labels that no group names. Without it their documents are left out,
            and so are the terms that only they had.

        Returns
        -------
        Counts
        """
        old = self.classes.tolist()
        # A date taken from `classes` is NumPy's, which a dict does not find by Python's.
        as_listed = dict(zip(self.classes, old, strict=True))
        regrouping = Regrouping().then(groups, rest, lambda label: as_listed.get(label, label))
        regrouping.check_labels(old)
        classes, _ = labels.sort(regrouping.classes)
        position_of = {new: position for position, new in enumerate(classes.tolist())}
        positions = [position_of.get(regrouping.apply(label), -1) for label in old]
        table, report = self.table.grouped(classes, np.array(positions, dtype=np.intp)), self.report
        if left_out := self.table.total_docs - table.total_docs:
            report += Report(0, -left_out, {"relabel": left_out})
            # A term that max_df removed may be rare in the classes that stay.
            if table.kept and table.kept.high < self.table.total_docs:
                table = replace(table, kept=table.kept._replace(high=0))
            table = table.take(np.flatnonzero(table.total_df()))
        return replace(self, table=table, report=replace(report, class_names=False))

    def prune(self, min_df: float | None = None, max_df: float | None = None) -> Counts:
        """Drops rare or common terms. Terms that are already gone cannot come back.

        Parameters
        ----------
        min_df, max_df : int or float, optional
            As for ``count``. A bound that is left out stays as it was.

        Returns
        -------
        Counts
            What ``count`` would have given with these bounds.
        """
        asked = 1 if min_df is None else min_df, 1.0 if max_df is None else max_df
        wanted = checks.df_range(*asked, self.table.total_docs)
        lowest, highest = self.table.kept or wanted
        if min_df is not None and wanted.low < lowest:
            raise ValueError(
                f"These counts lack the terms in fewer than {lowest:,} documents, which "
                f"min_df={min_df} would keep. Count the reviews again."
            )
        if max_df is not None and wanted.high > highest:
            raise ValueError(
                f"These counts may lack common terms that max_df={max_df} would keep, since "
                "they were pruned by a max_df before. Count the reviews again."
            )
        return require_terms(replace(self, table=self.table.within(wanted)[1]), *asked)

    def __len__(self) -> int:
        return self.n_terms

    def __iter__(self) -> Iterator[str]:
        return iter(self.terms)

    def __contains__(self, term: object) -> bool:
        return self._column(term) is not None

    def __getitem__(self, term: str) -> pd.DataFrame:
        """One term's ``df`` and ``tf``, with a row for each class."""
        if not isinstance(term, str):
            raise TypeError(f"Counts are looked up by term, as in counts['good'], not by {term!r}.")
        if (column := self._column(term)) is None:
            raise KeyError(term)
        table = self.table.take(np.array([column]))
        counts = {"df": table.df[:, 0], "tf": table.tf[:, 0]}
        return frame(counts, index=self.classes).rename_axis("class")

    def _column(self, term: object) -> int | None:
        """By bisection, which spells out only a few of the terms."""

        def spelt(column: int) -> Any:
            return self.table.terms.take(np.array([column])).strings()[0]

        if not isinstance(term, str):
            return None
        terms = self.table.terms
        if self.analyzer is None:
            # These are the names of a matrix's columns, which may be in any order.
            return next(iter(np.flatnonzero(self.terms == term).tolist()), None)
        column = bisect_left(range(len(terms)), term, key=spelt)
        return column if column < len(terms) and spelt(column) == term else None

    def __add__(self, other: Counts) -> Counts:
        """The counts of both corpora together, matched by term and by label."""
        if not isinstance(other, Counts):
            return NotImplemented
        refuse_split_classes([self, other])
        return add([self, other])

    def __radd__(self, other: int) -> Counts:
        """Lets ``sum`` start from its 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        """Whether the terms, the classes and all the counts are the same."""
        return (
            isinstance(other, Counts)
            and self.table.terms == other.table.terms
            and self.classes.tolist() == other.classes.tolist()
            and self.table.has_same_counts(other.table)
        )

    def __getstate__(self) -> dict[str, Any]:
        table = self.table
        state = {name: getattr(table, name) for name in ("classes", "n_docs", "labelled")}
        state |= {name: getattr(self, name) for name in ("report", "analyzer", "ngram_range")}
        state |= {"_terms": table.terms, "_patterns": tuple(table.patterns)}
        return archive.versioned(state | {"_kept": table.kept and tuple(table.kept)})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("Counts", state)
        terms, patterns = state["_terms"], Patterns(*state["_patterns"])
        sizes, kept = (state["classes"], state["n_docs"]), _df_range(state["_kept"])
        table = CountTable(terms, *sizes, patterns, kept, state["labelled"])
        settings = {name: state[name] for name in ("report", "analyzer", "ngram_range")}
        vars(self).update(table=table, **settings)

    def __repr__(self) -> str:
        sizes = dict(zip(self.classes.tolist(), self.n_docs.tolist(), strict=True))
        return f"<Counts of {self.n_terms:,} terms; documents by class: {sizes!r:.200}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a file for ``load``. It holds no pickle, and appears whole or not at all.

        Parameters
        ----------
        path : str or path
        """
        header = {
            "classes": archive.plain_labels(self.classes),
            "n_docs": self.n_docs.tolist(),
            "report": asdict(self.report),
            "analyzer": self.analyzer and self.analyzer.to_dict(),
            "ngram_range": self.ngram_range,
            "kept": self.table.kept,
            "labelled": self.table.labelled,
        }
        archive.save(path, "counts", header, self.table.terms, storing.to_arrays(self.table))


def restore(saved: archive.Saved) -> Counts:
    """The counts that ``Counts.save`` wrote."""
    header, terms, arrays = saved
    classes, rows = labels.sort(header["classes"])
    n_docs = np.array(header["n_docs"], dtype=np.int64)
    if not (n_docs.shape == classes.shape and rows == sorted(rows) and terms.is_sorted()):
        raise ValueError("its terms, classes and counts do not fit together")
    patterns = storing.from_arrays(arrays, n_docs, len(terms))
    table = CountTable(
        terms, classes, n_docs, patterns, _df_range(header["kept"]), header["labelled"]
    )
    analyzer = header["analyzer"] and Analyzer(**header["analyzer"])
    ngram_range = checks.ngram_range(header["ngram_range"])
    return Counts(table, Report(**header["report"]), analyzer, ngram_range)


def _df_range(bounds: Sequence[int] | None) -> DfRange | None:
    return DfRange(*map(int, bounds)) if bounds else None


def ranker_of(counts: Counts, limits: _core.Limits | None = None) -> Ranker:
    return Ranker(counts.table, lambda table: replace(counts, table=table), limits)


def add(parts: Sequence[Counts], min_df: float = 1, max_df: float = 1.0) -> Counts:
    """The sum of any number of counts, pruned as ``count`` would prune it."""
    for part in parts:
        for setting in ("analyzer", "ngram_range"):
            if (ours := getattr(parts[0], setting)) != (theirs := getattr(part, setting)):
                raise ValueError(
                    f"Counts with another {setting} cannot be added: {ours}, {theirs}. "
                    f"Count the new texts with {setting}=counts.{setting}."
                )
    table = merging.add([part.table for part in parts], min_df, max_df)
    report = sum((part.report for part in parts[1:]), parts[0].report)
    return replace(parts[0], table=table, report=report)


def refuse_split_classes(parts: Sequence[Counts]) -> None:
    """Version 0.1.0 changed codes such as ``007``, and gave a ``ClassLabel``'s numbers."""
    classes = [set(part.classes.tolist()) for part in parts]
    remedy = "Count the older reviews again, or give both the same classes with relabel."
    numbered = [own for own in classes if own and all(isinstance(label, int) for label in own)]
    if numbered and any(part.report.class_names for part in parts):
        raise ValueError(f"Some of these counts name the classes that others number. {remedy}")
    texts = sorted(label for label in set().union(*classes) if isinstance(label, str))
    for code in (text for text in texts if _core.parse_label(text) == text):
        folded = _core.fold_label(code)
        if {(True, False), (False, True)} <= {(code in own, folded in own) for own in classes}:
            raise ValueError(f"The classes {code!r} and {folded!r} may be one class. {remedy}")


def require_terms(counts: Counts, min_df: float, max_df: float) -> Counts:
    """``counts``, or if they have no terms an error that names the setting that is to blame."""
    if counts.n_terms > 0:
        return counts
    if (n_docs := counts.table.total_docs) == 0:
        raise ValueError(f"There are no documents to count: {counts.report}.")
    low, high = checks.df_range(min_df, max_df, n_docs)
    if causes := [f"min_df={min_df}"] * (low > 1) + [f"max_df={max_df}"] * (high < n_docs):
        raise ValueError(
            f"No term is left after {' and '.join(causes)}: none is in at least {low:,} and "
            f"at most {high:,} of the {n_docs:,} documents."
        )
    if counts.ngram_range[0] > 1:
        raise ValueError(
            f"No terms were found with ngram_range={counts.ngram_range}: no sentence has "
            f"{counts.ngram_range[0]} tokens."
        )
    removed = " but stop_words" if counts.analyzer and counts.analyzer.stop_words else ""
    raise ValueError(
        f"No terms were found: under {counts.analyzer!r} the documents have no words{removed}."
    )
