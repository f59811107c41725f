"""A model's predictions for a batch of documents, as columns for the table writer."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..output.columns import Cells, Coded, Column, as_column, json_object, json_text
from .tags import LISTS, distinct_rows, in_form
from .trained import Model

# The first five and the last three characters of "0.123456", with NULs in place of the others.
_THOUSANDTHS = np.array([f"{n / 1000:.3f}" for n in range(1001)], "S8").view(np.uint64)
_MILLIONTHS = np.array([f"{n:03}".rjust(8, "\0") for n in range(1000)], "S8").view(np.uint64)
_CACHED_TERMS = 1 << 18


class Wanted(NamedTuple):
    """What to give for each row, beside its label."""

    # Its `top_terms` terms, or all, as in `Classifier.explain`.
    explain: bool = False
    top_terms: int | None = None
    # The probabilities of only so many classes.
    top_classes: int | None = None
    # A less probable answer is left out.
    min_probability: float | None = None


def predictions(
    model: Model, documents: _core.Input, limits: _core.Limits, wanted: Wanted
) -> dict[str, Column]:
    matches, top = model.explain(documents, limits) if wanted.explain else None, wanted.top_terms
    decisions = matches.decisions if matches else model.decide(documents, limits)
    codes, sureness, probabilities = model.answers(decisions)
    labels = classes = model.classes.tolist()
    if model.has_tags:
        tag_sets, codes = distinct_rows(codes)
        labels = in_form(tag_sets, classes, LISTS)
    is_answered = sureness >= (wanted.min_probability or 0)
    columns: dict[str, Column] = {
        "label": Coded(np.where(is_answered, codes, len(labels)), [*labels, None]),
        "probabilities": Probabilities(probabilities, classes),
    }
    if wanted.top_classes:
        columns["probabilities"] = TopClasses(probabilities, classes, wanted.top_classes)
    if model.has_tags and wanted.min_probability is not None:
        # In a sheet, no answer would look like no tags.
        columns["answered"] = as_column(is_answered)
    if matches:
        order, outputs = matches.strongest(top), model.explained_outputs(decisions)
        if model.has_tags:
            # The label does not tell which tag the terms are for.
            columns["explained"] = Coded(outputs, classes)
        intercepts, codes = np.unique(model.weights[-1, outputs], return_inverse=True)
        columns["intercept"] = Coded(codes, intercepts.astype(float).round(6).tolist())
        columns["terms"] = Contributions(
            matches.top_sizes(top), model.spell(matches, order), matches.values[order]
        )
    return columns


class Probability(Column):
    """Numbers from 0 to 1, which CSV and JSON Lines give to six decimal places."""

    def csv(self) -> list[Cells]:
        millionths = np.rint(self.items * 1e6).astype(np.intp)
        thousandths = millionths // 1000
        digits = _THOUSANDTHS.take(thousandths) | _MILLIONTHS.take(millionths - 1000 * thousandths)
        return [digits.view("S8")]

    json = csv


class Probabilities(Column):
    """A matrix with a column for each class: one object in JSON, and elsewhere ``p_<class>``."""

    def __init__(self, matrix: NDArray[np.float64], classes: list[Any]) -> None:
        super().__init__(matrix)
        self._classes = classes

    def flattened(self, name: str) -> list[tuple[str, Column]]:
        return self._by_class("p_")

    def json(self) -> list[Cells]:
        return json_object(self._by_class(""))

    def _by_class(self, prefix: str) -> list[tuple[str, Column]]:
        pairs = zip(self._classes, self.items.T, strict=True)
        return [(f"{prefix}{label}", Probability(shares)) for label, shares in pairs]


class TopClasses(Column):
    """Each row's likeliest classes: one object in JSON, and elsewhere ``class_1``, ``p_1``, ..."""

    def __init__(self, matrix: NDArray[np.float64], classes: list[Any], n: int) -> None:
        super().__init__(np.argsort(-matrix, axis=1, kind="stable")[:, :n])
        self._classes = classes
        self._shares = list(map(Probability, np.take_along_axis(matrix, self.items, axis=1).T))

    def flattened(self, name: str) -> list[tuple[str, Column]]:
        columns: list[tuple[str, Column]] = []
        for rank, (codes, shares) in enumerate(zip(self.items.T, self._shares, strict=True), 1):
            columns += [(f"class_{rank}", Coded(codes, self._classes)), (f"p_{rank}", shares)]
        return columns

    def json(self) -> list[Cells]:
        names, cells = list(map(str, self._classes)), []
        for codes, shares in zip(self.items.T, self._shares, strict=True):
            cells += [", ", *Coded(codes, names).json(), ": ", *shares.json()]
        return ["{", *cells[1:], "}"]


class Contributions(Column):
    """Each row's terms and what they add: an object in JSON, structs in Parquet, or else text."""

    def __init__(
        self, sizes: NDArray[np.uint32], terms: NDArray[np.object_], added: NDArray[np.float64]
    ) -> None:
        super().__init__(sizes)
        self._terms, self._added = terms, added

    def scalars(self) -> list[str]:
        return ["; ".join(row) for row in self._formatted(as_json=False)]

    def json(self) -> list[Cells]:
        return ["{", [", ".join(row) for row in self._formatted(as_json=True)], "}"]

    def arrow_types(self) -> list[Any]:
        import pyarrow as pa

        return [pa.large_list(pa.struct([("term", pa.string()), ("contribution", pa.float64())]))]

    def arrow(self, kind: Any) -> Any:
        import pyarrow as pa

        members = [pa.array(self._terms, pa.string()), pa.array(self._added, pa.float64())]
        structs = pa.StructArray.from_arrays(members, fields=kind.value_type)
        offsets = np.concatenate([[0], np.cumsum(self.items, dtype=np.int64)])
        return pa.LargeListArray.from_arrays(offsets, structs)

    def _formatted(self, as_json: bool) -> Iterator[Iterator[str]]:
        templates = map(_json_template if as_json else _text_template, self._terms.tolist())
        items = map(str.__mod__, templates, self._added.tolist())
        return (islice(items, size) for size in self.items.tolist())


@lru_cache(_CACHED_TERMS)
def _json_template(term: str) -> str:
    return f"{json_text(term.replace('%', '%%'))}: %.6f"


@lru_cache(_CACHED_TERMS)
def _text_template(term: str) -> str:
    return f"{term.replace('%', '%%')} (%+.4f)"
