"""The columns in which ``top``, ``to_frame`` and the command show terms with their counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Indices, Scores
from .methods import MethodLike
from .ranking import NO_CLASS, Classes, Ranker
from .table import CountTable

Columns = dict[str, NDArray[Any]]


def term_columns(
    ranker: Ranker, method: MethodLike | None, terms: Indices, scores: Scores | None = None
) -> Columns:
    """The term, any score, the favoured class, and DF and TF.

    DF and TF are by class or, with many classes, for the favoured class and for the rest.
    """
    table, favoured = ranker.table.take(terms), ranker.favoured(method, terms)
    classes = table.classes[favoured]
    if (favoured == NO_CLASS).any():
        classes = np.where(favoured == NO_CLASS, None, classes.astype(object))  # type: ignore[call-overload]
    columns: Columns = {"term": table.terms.strings()}
    columns |= {"class": classes} if scores is None else {"score": scores, "class": classes}
    if table.has_many_classes:
        return columns | _class_and_rest(table, favoured)
    names = [str(label) for label in table.classes]
    if len(set(names)) < len(names):
        names = [repr(label) for label in table.classes]
    for prefix, counts in (("df", table.df), ("tf", table.tf)):
        columns |= {f"{prefix}_{name}": row for name, row in zip(names, counts, strict=True)}
    return columns


def _class_and_rest(table: CountTable, favoured: Classes) -> Columns:
    patterns, columns = table.patterns, Columns()
    # Terms with one pattern favour one class.
    by_pattern = np.full(patterns.n_patterns, NO_CLASS, dtype=np.int32)
    by_pattern[patterns.term_patterns] = favoured
    for name, whole in (("df", table.total_df()), ("tf", table.total_tf())):
        own = patterns.of_class(name, by_pattern)[patterns.term_patterns]
        columns |= {f"{name}_class": own, f"{name}_rest": whole - own}
    return columns


def with_shares(columns: Columns, counts: CountTable) -> list[tuple[str, list[Any]]]:
    """For people: each DF also as a percentage, since the favoured class may have the lower DF."""
    values: dict[str, list[Any]] = {name: column.tolist() for name, column in columns.items()}
    labels, sizes = values["class"], counts.n_docs.tolist()
    # A label is a name even if it is a number, so a year gets no comma.
    names = [None if label is None else str(label) for label in labels]
    shown = [("term", values["term"]), ("score", values["score"]), ("class", names)]
    wholes: list[tuple[str, Sequence[int | None]]]
    counted = [name for name in values if name.startswith("df_")]
    if counts.has_many_classes:
        size_of = dict(zip(counts.classes.tolist(), sizes, strict=True))
        own, total = [size_of.get(label) for label in labels], counts.total_docs
        shown.append(("documents", own))
        wholes = [("%", own), ("%", [total - (size or 0) for size in own])]
    else:
        wholes = [(f"% of {size:,}", [size] * len(labels)) for size in sizes]
    for name, (title, whole) in zip(counted, wholes, strict=True):
        shown += [(name, values[name]), (title, _percentages(values[name], whole))]
    return shown + [(name, column) for name, column in values.items() if name.startswith("tf_")]


def _percentages(parts: Sequence[int], wholes: Sequence[int | None]) -> list[str | None]:
    def written(share: float) -> str:
        return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"

    pairs = zip(parts, wholes, strict=True)
    return [written(part / whole) if whole else None for part, whole in pairs]
