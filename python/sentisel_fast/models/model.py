"""A trained model: what it is made of, its decisions, and its file.

This needs no scikit-learn, whose import takes longer than most commands.
"""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, compiled
from ..common import archive, checks, labels, resources
from ..common.arrays import Floats
from ..report import Report

_KIND = "classifier"


class HeldOut(NamedTuple):
    """How the recipe did on training rows that were held out."""

    accuracy: float
    rows: int


class Matches(NamedTuple):
    """The terms found in some documents. The last three arrays have an item for each."""

    decisions: NDArray[np.float64]
    # The number of terms in each document.
    sizes: NDArray[np.uint32]
    terms: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    values: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Model:
    terms: _core.Terms
    classes: NDArray[Any]
    # A row for each term, then the intercepts. A column for each class, or one for two classes.
    weights: Floats
    analyzer: Analyzer
    ngram_range: tuple[int, int]
    cost: float
    held_out: HeldOut | None
    report: Report
    # Classifier's parameters as JSON values. The first release saved neither these nor the next.
    parameters: dict[str, Any] | None = None
    # The fields of the training files that held the text, if they were the same in all.
    text_fields: tuple[str | int, ...] = ()

    def decide(self, documents: _core.Input, limits: _core.Limits) -> NDArray[np.float64]:
        return self._predictor.decide(documents, limits)

    def match(self, documents: _core.Input, limits: _core.Limits) -> Matches:
        return Matches(*self._predictor.explain(documents, limits))

    def contributions(
        self, matches: Matches, outputs: NDArray[np.intp], top: int | None = None
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The places of each document's ``top`` matches, strongest first, and what they add.

        ``outputs`` gives, for each document, the decision value to explain.
        """
        sizes = matches.sizes.astype(np.intp)
        documents = np.repeat(np.arange(len(sizes)), sizes)
        added = matches.values * self.weights[matches.terms, outputs[documents]]
        # The bits of positive floats sort as the floats do, and one key is faster than two.
        weakness = ~np.abs(added).astype(np.float32).view(np.uint32)
        order = np.argsort(documents << 32 | weakness, kind="stable")
        if top is not None:
            order = order[np.arange(len(order)) - (sizes.cumsum() - sizes)[documents] < top]
        return order, added[order]

    @cached_property
    def strings(self) -> NDArray[np.object_]:
        return self.terms.strings()

    @cached_property
    def _predictor(self) -> _core.Predictor:
        with resources.limits(n_jobs=1) as limits:
            settings = compiled(self.analyzer), self.terms, self.ngram_range
            return _core.Predictor(*settings, self.weights, limits)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def save(self, path: str | PathLike[str]) -> None:
        header = {
            "classes": archive.plain_labels(self.classes),
            "analyzer": self.analyzer.to_dict(),
            "ngram_range": self.ngram_range,
            "cost": self.cost,
            "held_out": self.held_out,
            "report": asdict(self.report),
            "parameters": self.parameters,
            "text_fields": self.text_fields,
        }
        archive.save(path, _KIND, header, self.terms, {"weights": self.weights})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return archive.load(path, cls.restore, _KIND)

    @classmethod
    def restore(cls, saved: archive.Saved) -> Self:
        header, terms, arrays = saved
        classes, rows = labels.sort(header["classes"])
        weights = arrays["weights"].astype(np.float32, order="C", casting="equiv")
        shaped = weights.shape == (len(terms) + 1, 1 if len(rows) == 2 else len(rows))
        ordered = len(rows) > 1 and rows == list(range(len(rows))) and terms.is_sorted()
        if not (shaped and ordered and np.isfinite(weights).all()):
            raise ValueError("its terms, classes and weights do not fit together")
        settings = Analyzer(**header["analyzer"]), checks.ngram_range(header["ngram_range"])
        held_out = header["held_out"] and HeldOut(*header["held_out"])
        cost, report = float(header["cost"]), Report(**header["report"])
        origin = header.get("parameters"), tuple(header.get("text_fields", ()))
        return cls(terms, classes, weights, *settings, cost, held_out, report, *origin)
