"""The columns in which ``top`` and ``to_frame`` show terms with their counts."""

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
    by_pattern[patterns.of_terms] = favoured
    for name, whole in (("df", table.total_df()), ("tf", table.total_tf())):
        own = patterns.of_class(name, by_pattern)[patterns.of_terms]
        columns |= {f"{name}_class": own, f"{name}_rest": whole - own}
    return columns
