"""Per-class frequencies of terms, and what can be done with them."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .analyzer import Analyzer
from .common import archive, checks, labels
from .common.arrays import Indices, Scores, narrowed
from .common.groups import Groups, check_groups_match, regroup
from .report import Report
from .scoring import merging
from .scoring.methods import MethodLike
from .scoring.ranking import Ranker

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Exact frequencies of each term in each class, as ``count`` returns them.

    Attributes
    ----------
    terms : array of str
        In code-point order. The strings are made when this is first read.
    classes : array
        The sorted labels.
    n_docs : int array
        The number of documents in each class.
    df, tf : int arrays of classes × terms
        The documents that hold each term, and its occurrences.
    report : Report
        Rows read, used and skipped.
    analyzer, ngram_range
        The settings that made the terms.
    pruned : bool
        Whether ``min_df`` or ``max_df`` may have removed terms.
    """

    _terms: _core.Terms
    classes: NDArray[Any]
    n_docs: NDArray[np.int64]
    df: NDArray[np.int64]
    tf: NDArray[np.int64]
    report: Report
    analyzer: Analyzer | None = None
    ngram_range: tuple[int, int] = (1, 1)
    # The lowest and highest DF at which no term is missing, if any may be.
    _kept: tuple[int, int] | None = None

    @cached_property
    def terms(self) -> NDArray[np.object_]:
        return self._terms.strings()

    @property
    def n_terms(self) -> int:
        return int(self.df.shape[1])

    @property
    def pruned(self) -> bool:
        return self._kept is not None

    def score(self, method: MethodLike = "ig", **params: Any) -> Scores:
        """One number for each term, as its paper defines it: QER's best is its lowest.

        ``method`` is a name, or a function from ``Counts`` to scores where higher is better.
        """
        return Ranker(self).rank(method, params).scores()

    def top(
        self, method: MethodLike = "ig", k: int = 20, per_class: bool = False, **params: Any
    ) -> "pd.DataFrame":
        """The ``k`` best terms, or with ``per_class`` the ``k`` best that favour each class.

        The columns are ``term``, ``score``, ``class`` (the one that the term favours), and
        ``df_<class>`` and ``tf_<class>`` for each class.
        """
        import pandas as pd

        return pd.DataFrame(self._top_columns(method, k, per_class, params))

    def plot(self, method: MethodLike = "ig", k: int = 15, **params: Any) -> "Figure":
        """Draws the ``k`` best terms of each class, with the share of documents that hold them."""
        from .output.plots import new_figure, terms

        best, _ = Ranker(self).rank(method, params, per_class=True).best(k)
        with new_figure() as figure:
            terms.draw(figure, self._take(best), k)
        return figure

    def _top_columns(
        self, method: MethodLike, k: int, per_class: bool, params: dict[str, Any]
    ) -> dict[str, NDArray[Any]]:
        ranker = Ranker(self)
        best, scores = ranker.rank(method, params, per_class).best(k)
        columns = {
            "term": self._terms.take(best).strings(),
            "score": scores,
            "class": self.classes[ranker.favoured(best)],
        }
        names = [str(label) for label in self.classes]
        if len(set(names)) < len(names):
            names = [repr(label) for label in self.classes]
        for prefix, counts in (("df", self.df), ("tf", self.tf)):
            columns |= {
                f"{prefix}_{name}": row[best] for name, row in zip(names, counts, strict=True)
            }
        return columns

    def relabel(self, groups: Groups) -> "Counts":
        """Counts of new classes, as in ``{"neg": [1, 2], "pos": [4, 5]}``.

        Labels that no group names are left out, and so are the terms that only they had.
        """
        new_of, old = regroup(groups), self.classes.tolist()
        check_groups_match(new_of, old)
        classes, _ = labels.sort(list(groups))
        members = [
            [row for row, label in enumerate(old) if label in new_of and new_of[label] == new]
            for new in classes.tolist()
        ]
        n_docs, df, tf = (_sum_rows(x, members) for x in (self.n_docs, self.df, self.tf))
        counts = replace(self, classes=classes, n_docs=n_docs, df=df, tf=tf)
        if left_out := int(self.n_docs.sum() - n_docs.sum()):
            report = self.report + Report(0, -left_out, {"relabel": left_out})
            # A term that max_df removed may be rare in the classes that stay.
            if (kept := self._kept) and kept[1] < self.n_docs.sum():
                kept = kept[0], 0
            counts = replace(counts, report=report, _kept=kept)._take(
                np.flatnonzero(df.any(axis=0))
            )
        return counts

    def prune(self, min_df: float | None = None, max_df: float | None = None) -> "Counts":
        """What ``count`` would have given with this ``min_df`` and ``max_df``.

        One that is left out stays as it was. Terms that are already gone cannot come back.
        """
        asked = 1 if min_df is None else min_df, 1.0 if max_df is None else max_df
        low, high = checks.df_range(*asked, int(self.n_docs.sum()))
        lowest, highest = self._kept or (low, high)
        if min_df is not None and low < lowest:
            raise ValueError(
                f"These counts lack the terms in fewer than {lowest:,} documents, which "
                f"min_df={min_df} would keep. Count the reviews again."
            )
        if max_df is not None and high > highest:
            raise ValueError(
                f"These counts may lack common terms that max_df={max_df} would keep, since "
                "they were pruned by a max_df before. Count the reviews again."
            )
        pruned = self._within(low, high)
        pruned._require_terms(*asked)
        return pruned

    def _within(self, low: int, high: int) -> "Counts":
        if not checks.pruning(low, high, int(self.n_docs.sum())):
            return self
        df, (lowest, highest) = self.df.sum(axis=0), self._kept or (low, high)
        within = self._take(np.flatnonzero((low <= df) & (df <= high)))
        return replace(within, _kept=(max(low, lowest), min(high, highest)))

    def _take(self, terms: Indices) -> "Counts":
        df, tf = self.df.take(terms, axis=1), self.tf.take(terms, axis=1)
        return replace(self, _terms=self._terms.take(terms), df=df, tf=tf)

    def _require_terms(self, min_df: float, max_df: float) -> None:
        """Refuses counts that have no terms, and names the setting that is to blame."""
        if self.n_terms > 0:
            return
        if (n_docs := int(self.n_docs.sum())) == 0:
            raise ValueError(f"There are no documents to count: {self.report}.")
        low, high = checks.df_range(min_df, max_df, n_docs)
        if causes := [f"min_df={min_df}"] * (low > 1) + [f"max_df={max_df}"] * (high < n_docs):
            raise ValueError(
                f"No term is left after {' and '.join(causes)}: none is in at least {low:,} and "
                f"at most {high:,} of the {n_docs:,} documents."
            )
        if self.ngram_range[0] > 1:
            raise ValueError(
                f"No terms were found with ngram_range={self.ngram_range}: no sentence has "
                f"{self.ngram_range[0]} tokens."
            )
        removed = " but stop_words" if self.analyzer and self.analyzer.stop_words else ""
        raise ValueError(
            f"No terms were found: under {self.analyzer!r} the documents have no words{removed}."
        )

    def __add__(self, other: "Counts") -> "Counts":
        """The counts of both corpora together, matched by term and by label."""
        if not isinstance(other, Counts):
            return NotImplemented
        return merging.add([self, other])

    def __radd__(self, other: int) -> "Counts":
        """Lets ``sum`` start from its 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        """Whether the terms, the classes and all the counts are the same."""
        return (
            isinstance(other, Counts)
            and self._terms == other._terms
            and self.classes.tolist() == other.classes.tolist()
            and all(np.array_equal(vars(self)[x], vars(other)[x]) for x in ("n_docs", "df", "tf"))
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "terms"}

    def __repr__(self) -> str:
        sizes = dict(zip(self.classes.tolist(), self.n_docs.tolist(), strict=True))
        return f"<Counts of {self.n_terms:,} terms; documents by class: {sizes!r:.200}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a file for ``load``. It holds no pickle, and appears whole or not at all."""
        header = {
            "classes": archive.plain_labels(self.classes),
            "n_docs": self.n_docs.tolist(),
            "report": asdict(self.report),
            "analyzer": self.analyzer and self.analyzer.to_dict(),
            "ngram_range": self.ngram_range,
            "kept": self._kept,
        }
        narrow = {x: narrowed(vars(self)[x]) for x in ("df", "tf")}
        archive.save(path, "counts", header, self._terms, narrow)

    @classmethod
    def _from_archive(
        cls, header: dict[str, Any], terms: _core.Terms, arrays: dict[str, NDArray[Any]]
    ) -> "Counts":
        classes, rows = labels.sort(header["classes"])
        n_docs = np.array(header["n_docs"], dtype=np.int64)
        df, tf = (arrays[x].astype(np.int64, order="C", casting="same_kind") for x in ("df", "tf"))
        shaped = df.shape == tf.shape == (*n_docs.shape, len(terms)) and len(n_docs) == len(rows)
        if not (shaped and rows == list(range(len(rows))) and terms.is_sorted()):
            raise ValueError("its terms, classes and counts do not fit together")
        analyzer = header["analyzer"] and Analyzer(**header["analyzer"])
        kept = header.get("kept")
        kept = (int(kept[0]), int(kept[1])) if kept else None
        settings = analyzer, checks.ngram_range(header["ngram_range"]), kept
        return cls(terms, classes, n_docs, df, tf, Report(**header["report"]), *settings)


def _sum_rows(counts: NDArray[np.int64], groups: list[list[int]]) -> NDArray[np.int64]:
    sums = np.zeros((len(groups), *counts.shape[1:]), dtype=counts.dtype)
    for group, rows in enumerate(groups):
        for row in rows:
            sums[group] += counts[row]
    return sums
