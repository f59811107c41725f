"""A model's predictions for a batch of documents, as columns for the table writer."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..linear import regression
from ..output.columns import Cells, Coded, Column, json_object, json_text
from .model import Model

_THREE_DIGITS = np.array([f"{n:03}" for n in range(1000)], dtype="S3")
_CACHED_TERMS = 1 << 18


def predictions(
    model: Model, documents: _core.Input, limits: _core.Limits, explain: bool, top: int | None
) -> dict[str, Column]:
    """With ``explain``, also each row's ``top`` terms, or all, as in ``Classifier.explain``."""
    matches = model.explain(documents, limits) if explain else None
    decisions = matches.decisions if matches else model.decide(documents, limits)
    winners, classes = model.winners(decisions), model.classes.tolist()
    columns = {
        "label": Coded(winners, classes),
        "probabilities": Probabilities(regression.probabilities(decisions), classes),
    }
    if matches:
        order = matches.strongest(top)
        intercepts, codes = np.unique(model.intercepts(winners), return_inverse=True)
        columns["intercept"] = Coded(codes, intercepts.astype(float).round(6).tolist())
        columns["terms"] = Contributions(
            matches.top_sizes(top), model.spell(matches, order), matches.values[order]
        )
    return columns


class Probability(Column):
    """Numbers from 0 to 1, which CSV and JSON Lines give to six decimal places."""

    def csv(self) -> list[Cells]:
        millionths = np.rint(self.items * 1e6).astype(np.int32)
        digits = np.empty(len(self), dtype=[("whole", "S2"), ("high", "S3"), ("low", "S3")])
        digits["whole"] = np.where(millionths == 10**6, b"1.", b"0.")
        digits["high"] = _THREE_DIGITS[millionths // 1000 % 1000]
        digits["low"] = _THREE_DIGITS[millionths % 1000]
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
