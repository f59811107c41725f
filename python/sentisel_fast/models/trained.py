"""A trained model: what it is made of, its answers, and its saved form.

This imports only NumPy, so that ``Predictor`` starts quickly and needs nothing else installed.
"""

from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, compiled
from ..common import archive, checks, labels, resources
from ..common.arrays import Floats, narrowed
from ..linear.decisions import answers, logistic, softmax, winners
from ..report import Report
from .tags import FORMS, in_form
from .tally import Tally

_KIND = "classifier"
_HELD_OUT = "held_out_"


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
    analyzer: Analyzer
    ngram_range: tuple[int, int]
    terms: _core.Terms
    # Character n-grams, in which a space marks the edge of a word.
    subwords: _core.Terms
    # Added to a text's length, whose root divides its values.
    pivot: float
    # The classes, or the tags.
    classes: NDArray[Any]
    # The form that answers take, if they are tags.
    tag_form: str | None
    # Rows for the terms, the subwords and the intercepts, and a column for each output.
    weights: Floats
    # Added to each class's decision before the highest is picked, or the tags above 0.
    offsets: NDArray[np.float64]
    # The fields of the training files that held the text, if they were the same in all.
    text_fields: tuple[str | int, ...]

    # The rest tells of the training.
    parameters: dict[str, Any]
    cost: float
    report: Report
    held_out: Tally | None
    held_out_accuracy: float | None

    @property
    def has_tags(self) -> bool:
        return self.tag_form is not None

    def decide(self, documents: _core.Input, limits: _core.Limits) -> NDArray[np.float64]:
        return self._scorer.decide(documents, limits)

    def probabilities(self, decisions: NDArray[np.float64]) -> NDArray[np.float64]:
        return logistic(decisions) if self.has_tags else softmax(decisions)

    def answers(self, decisions: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
        return answers(decisions, self.offsets, self.has_tags)

    def classify(self, documents: _core.Input, limits: _core.Limits) -> tuple[NDArray[Any], ...]:
        """Each answer and its probability, without keeping the decisions among many classes."""
        if self.has_tags:
            return self.answers(self.decide(documents, limits))[:2]
        return self._scorer.classify(documents, self.offsets, True, limits)

    def predict(self, documents: _core.Input, limits: _core.Limits) -> Any:
        """Each document's class, or its tags in the form that they had in training."""
        if self.tag_form is None:
            return self.classes[self._scorer.classify(documents, self.offsets, False, limits)[0]]
        chosen = self.decide(documents, limits) + self.offsets > 0
        return in_form(chosen, self.classes.tolist(), self.tag_form)

    def explained_outputs(self, decisions: NDArray[np.float64]) -> NDArray[np.intp]:
        """The only output, or else that of the predicted class or the strongest tag."""
        is_single = decisions.shape[1] == 1
        return np.zeros(len(decisions), np.intp) if is_single else winners(decisions, self.offsets)

    def explain(
        self, documents: _core.Input, limits: _core.Limits, output: int | None = None
    ) -> Matches:
        """What each term adds to ``output``, which by default is ``explained_outputs``."""
        output = 0 if self.weights.shape[1] == 1 else output
        return Matches(*self._scorer.matches(documents, output, self.offsets, limits))

    def spell(self, explanation: Matches, places: NDArray[np.intp]) -> NDArray[np.object_]:
        """The term or the word of some of an explanation's matches."""
        columns = explanation.columns[places].astype(np.intp) - len(self.terms)
        spelt = np.empty(len(columns), dtype=object)
        spelt[columns < 0] = self._strings[columns[columns < 0]]
        spelt[columns >= 0] = explanation.words.take(columns[columns >= 0]).strings()
        return spelt

    def features(self, documents: _core.Input, limits: _core.Limits) -> Matches:
        return Matches(*self._scorer.matches(documents, None, None, limits))

    @cached_property
    def sorted_features(self) -> tuple[NDArray[np.object_], NDArray[np.intp]]:
        """The names of the terms and the subwords in code-point order, and their rows of weights.

        A subword has a star where its word goes on, as in ``refun*``, ``*efun*`` and ``*ded``.
        """
        if not len(self.subwords):
            return self._strings, np.arange(len(self.terms))
        starred = np.char.add(np.char.add("*", self.subwords.strings().astype(str)), "*")
        starred = np.char.replace(np.char.replace(starred, "* ", ""), " *", "")
        names = np.append(self._strings, starred.astype(object))
        order = np.argsort(names, kind="stable")
        return names[order], order

    @cached_property
    def _strings(self) -> NDArray[np.object_]:
        return self.terms.strings()

    @cached_property
    def _scorer(self) -> _core.LinearModel:
        with resources.limits(n_jobs=1) as limits:
            settings = compiled(self.analyzer), self.terms, self.ngram_range
            return _core.LinearModel(*settings, self.subwords, self.weights, self.pivot, limits)

    def save(self, path: str | PathLike[str]) -> None:
        header, terms, arrays = self.saved()
        header["classes"] = archive.plain_labels(self.classes)
        archive.save(path, _KIND, header, terms, arrays)

    def saved(self) -> archive.Saved:
        """What a file or a pickle holds."""
        header = {
            "analyzer": self.analyzer.to_dict(),
            "ngram_range": self.ngram_range,
            "pivot": self.pivot,
            "classes": self.classes.tolist(),
            "tag_form": self.tag_form,
            "text_fields": self.text_fields,
            "parameters": self.parameters,
            "cost": self.cost,
            "report": asdict(self.report),
            "held_out_accuracy": self.held_out_accuracy,
        }
        # Training rounds the weights, but a model from an old file may need four bytes for each.
        is_rounded = np.array_equal(rounded(self.weights.copy()), self.weights)
        arrays: dict[str, Any] = {"weights": self.weights.astype("e" if is_rounded else "f")}
        if self.offsets.any():
            arrays["offsets"] = self.offsets
        if len(self.subwords):
            utf8, bounds = self.subwords.parts()
            arrays |= {"subword_utf8": utf8, "subword_offsets": narrowed(bounds)}
        for name, values in (self.held_out._asdict() if self.held_out else {}).items():
            if values is not None:
                arrays[_HELD_OUT + name] = narrowed(values) if values.dtype.kind in "iu" else values
        return archive.Saved(header, self.terms, arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return archive.load(path, cls.restore, _KIND)

    @classmethod
    def restore(cls, saved: archive.Saved) -> Self:
        header, terms, arrays = saved
        ordered, positions = labels.sort(header["classes"])
        classes, tag_form = ordered[positions], header["tag_form"]
        subwords = _core.Terms.from_list([])
        if "subword_utf8" in arrays:
            bounds = arrays["subword_offsets"].astype(np.uint64)
            subwords = _core.Terms(arrays["subword_utf8"], bounds)
        weights = arrays["weights"].astype(np.float32, order="C", casting="safe")
        offsets = arrays.get("offsets", np.zeros(len(classes))).astype(np.float64)
        width = 1 if len(classes) == 2 and not tag_form else len(classes)
        if not (
            len(set(header["classes"])) == len(classes) > (0 if tag_form else 1)
            and terms.is_sorted()
            and weights.shape == (len(terms) + len(subwords) + 1, width)
            and offsets.shape == classes.shape
            and np.isfinite([weights.min(), weights.max(), *offsets]).all()
        ):
            raise ValueError("its terms, classes and weights do not fit together")
        if not (0 < header["pivot"] < np.inf and tag_form in (None, *FORMS)):
            raise ValueError("its settings are out of range")
        held_out = None
        if f"{_HELD_OUT}pairs" in arrays:
            held_out = Tally(*(arrays.get(_HELD_OUT + name) for name in Tally._fields))  # type: ignore[arg-type]
            if not held_out.fits(len(classes)):
                raise ValueError("its held-out rows do not fit its classes")
        return cls(
            analyzer=Analyzer(**header["analyzer"]),
            ngram_range=checks.ngram_range(header["ngram_range"]),
            terms=terms,
            subwords=subwords,
            pivot=float(header["pivot"]),
            classes=classes,
            tag_form=tag_form,
            weights=weights,
            offsets=offsets,
            text_fields=tuple(header["text_fields"]),
            parameters=header["parameters"],
            cost=float(header["cost"]),
            report=Report(**header["report"]),
            held_out=held_out,
            held_out_accuracy=header["held_out_accuracy"],
        )

    def pickled(self) -> dict[str, Any]:
        """Entries for ``archive.versioned``, which ``unpickled`` takes out again."""
        return dict(zip(("_header", "_terms", "_arrays"), self.saved(), strict=True))

    @classmethod
    def unpickled(cls, state: dict[str, Any]) -> Self:
        return cls.restore(archive.Saved(*map(state.pop, ("_header", "_terms", "_arrays"))))
