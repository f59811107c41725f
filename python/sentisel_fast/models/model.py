"""A trained model: what it is made of, its decisions, and its file.

This needs no scikit-learn, whose import takes longer than most commands.
"""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, compiled
from ..common import archive, checks, labels, resources
from ..common.arrays import Floats, narrowed
from ..linear import regression
from ..report import Report
from .performance import Performance

_KIND = "classifier"
_FIRST_RELEASE_PIVOT = 30.0
_NO_SUBWORDS = _core.Terms.from_list([])


class HeldOut(NamedTuple):
    """How the recipe did on training rows that were held out."""

    accuracy: float
    rows: int


class Matches(NamedTuple):
    """What was found in some documents. The last three arrays have an item for each match."""

    decisions: NDArray[np.float64]
    # The number of matches in each document.
    sizes: NDArray[np.uint32]
    # Past the model's terms, a column stands for a subword, or in an explanation one of ``words``.
    columns: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    # A feature's value, or in an explanation what the match adds to the decision.
    values: NDArray[np.float64]
    words: _core.Terms

    def top_sizes(self, top: int | None) -> NDArray[np.uint32]:
        """How many matches ``strongest`` gives for each document."""
        return np.minimum(self.sizes, min(top or len(self.columns), len(self.columns)))

    def strongest(self, top: int | None = None) -> NDArray[np.intp]:
        """The places of each document's ``top`` matches, strongest first."""
        sizes = self.sizes.astype(np.intp)
        documents = np.repeat(np.arange(len(sizes)), sizes)
        # The bits of positive floats sort as the floats do, and one key is faster than two.
        weakness = ~np.abs(self.values).astype(np.float32).view(np.uint32)
        order = np.argsort(documents << 32 | weakness, kind="stable")
        if top is not None:
            order = order[np.arange(len(order)) - (sizes.cumsum() - sizes)[documents] < top]
        return order


def rounded(weights: Floats) -> Floats:
    """``weights``, changed in place to the nearest values that a file holds in two bytes."""
    most = np.finfo(np.float16).max
    weights[:] = np.clip(weights, -most, most, out=weights).astype(np.float16)
    return weights


@dataclass(frozen=True, eq=False)
class Model:
    terms: _core.Terms
    classes: NDArray[Any]
    # Rows for the terms, the subwords and the intercepts. A column for each class, or one for two.
    weights: Floats
    analyzer: Analyzer
    ngram_range: tuple[int, int]
    cost: float
    held_out: HeldOut | None
    report: Report
    # The first release had none of the rest. This is Classifier's parameters as JSON values.
    parameters: dict[str, Any] | None = None
    # The fields of the training files that held the text, if they were the same in all.
    text_fields: tuple[str | int, ...] = ()
    # Character n-grams, in which a space marks the edge of a word.
    subwords: _core.Terms = field(default_factory=lambda: _NO_SUBWORDS)
    # Added to a text's length, whose root divides its values.
    pivot: float = _FIRST_RELEASE_PIVOT
    # Added to each class's decision before the highest is picked.
    offsets: NDArray[np.float64] | None = None
    held_out_tally: NDArray[np.int64] | None = None

    def decide(self, documents: _core.Input, limits: _core.Limits) -> NDArray[np.float64]:
        return self._predictor.decide(documents, limits)

    def classify(self, documents: _core.Input, limits: _core.Limits) -> NDArray[np.intp]:
        """The ``winners`` of ``decide``, without the memory that all the decisions would take."""
        return self._predictor.classify(documents, self.class_offsets().tolist(), limits)

    def class_offsets(self) -> NDArray[np.float64]:
        return np.zeros(len(self.classes)) if self.offsets is None else self.offsets

    def winners(self, decisions: NDArray[np.float64]) -> NDArray[np.intp]:
        """The position of each document's predicted class."""
        return regression.winners(decisions, self.offsets)

    def explain(
        self, documents: _core.Input, limits: _core.Limits, output: int | None = None
    ) -> Matches:
        """What each term adds to ``output``, which by default is that of the predicted class."""
        output = 0 if len(self.classes) == 2 else output
        offsets = self.class_offsets().tolist()
        return Matches(*self._predictor.matches(documents, output, offsets, limits))

    def intercepts(self, winners: NDArray[np.intp]) -> Floats:
        """The intercept of the output that ``explain`` describes by default, for each document."""
        return self.weights[-1, :].take(winners * (len(self.classes) > 2))

    def spell(self, explanation: Matches, places: NDArray[np.intp]) -> NDArray[np.object_]:
        """The term or the word of some of an explanation's matches."""
        columns = explanation.columns[places].astype(np.intp) - len(self.terms)
        spelt = np.empty(len(columns), dtype=object)
        spelt[columns < 0] = self.strings[columns[columns < 0]]
        spelt[columns >= 0] = explanation.words.take(columns[columns >= 0]).strings()
        return spelt

    def features(self, documents: _core.Input, limits: _core.Limits) -> Matches:
        return Matches(*self._predictor.matches(documents, None, None, limits))

    def held_out_performance(self) -> Performance | None:
        if self.held_out_tally is None:
            return None
        return Performance(self.classes.tolist(), self.held_out_tally)

    @cached_property
    def sorted_features(self) -> tuple[NDArray[np.object_], NDArray[np.intp]]:
        """The names of the terms and the subwords in code-point order, and their rows of weights.

        A subword has a star where its word goes on, as in ``refun*``, ``*efun*`` and ``*ded``.
        """
        if not len(self.subwords):
            return self.strings, np.arange(len(self.terms))
        starred = np.char.add(np.char.add("*", self.subwords.strings().astype(str)), "*")
        starred = np.char.replace(np.char.replace(starred, "* ", ""), " *", "")
        names = np.append(self.strings, starred.astype(object))
        order = np.argsort(names, kind="stable")
        return names[order], order

    @cached_property
    def strings(self) -> NDArray[np.object_]:
        return self.terms.strings()

    @cached_property
    def _predictor(self) -> _core.Predictor:
        with resources.limits(n_jobs=1) as limits:
            settings = compiled(self.analyzer), self.terms, self.ngram_range
            return _core.Predictor(*settings, self.subwords, self.weights, self.pivot, limits)

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The first release's pickles lack the later fields."""
        vars(self).update(vars(Model(**state)))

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
            "pivot": self.pivot,
        }
        utf8, bounds = self.subwords.parts()
        # Only the first release's weights need four bytes.
        is_rounded = np.array_equal(rounded(self.weights.copy()), self.weights)
        arrays = {
            "weights": self.weights.astype(np.float16 if is_rounded else np.float32),
            "subword_utf8": utf8,
            "subword_offsets": narrowed(bounds) if len(utf8) else None,
            "offsets": self.offsets,
            "held_out_tally": None
            if self.held_out_tally is None
            else narrowed(self.held_out_tally),
        }
        present = {name: x for name, x in arrays.items() if x is not None and x.size}
        archive.save(path, _KIND, header, self.terms, present)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return archive.load(path, cls.restore, _KIND)

    @classmethod
    def restore(cls, saved: archive.Saved) -> Self:
        header, terms, arrays = saved
        classes, rows = labels.sort(header["classes"])
        weights = arrays["weights"].astype(np.float32, order="C", casting="safe")
        subwords = _NO_SUBWORDS
        if "subword_utf8" in arrays:
            subwords = _core.Terms(
                arrays["subword_utf8"], arrays["subword_offsets"].astype(np.uint64)
            )
        n_outputs = 1 if len(rows) == 2 else len(rows)
        shaped = weights.shape == (len(terms) + len(subwords) + 1, n_outputs)
        ordered = len(rows) > 1 and rows == list(range(len(rows))) and terms.is_sorted()
        if not (shaped and ordered and np.isfinite(weights).all()):
            raise ValueError("its terms, classes and weights do not fit together")
        settings = Analyzer(**header["analyzer"]), checks.ngram_range(header["ngram_range"])
        held_out = header["held_out"] and HeldOut(*header["held_out"])
        cost, report = float(header["cost"]), Report(**header["report"])
        parameters, text_fields = header.get("parameters"), tuple(header.get("text_fields", ()))
        pivot, offsets = float(header.get("pivot", _FIRST_RELEASE_PIVOT)), arrays.get("offsets")
        if not 0 < pivot < np.inf or (offsets is not None and not _are_offsets(offsets, len(rows))):
            raise ValueError("its settings are out of range")
        if (tally := arrays.get("held_out_tally")) is not None:
            tally = tally.astype(np.int64).reshape(3, -1)
            if tally.min() < 0 or tally[:2].max() >= len(rows) or not tally[2].all():
                raise ValueError("its held-out rows do not fit its classes")
        first = terms, classes, weights, *settings, cost, held_out, report
        return cls(*first, parameters, text_fields, subwords, pivot, offsets, tally)


def _are_offsets(offsets: NDArray[Any], n_classes: int) -> bool:
    return offsets.shape == (n_classes,) and bool(np.isfinite(offsets).all())
