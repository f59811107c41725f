"""A model's answers for labelled documents, beside their true classes."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..corpus import file_set
from ..counting.documents import in_memory, is_corpus
from ..report import Report
from .model import Model
from .performance import Performance, tally

# A split of the rows can leave a rarer class than this out of training by chance.
_ROWS_OF_A_REAL_CLASS = 10


class Answers(NamedTuple):
    # The model's classes, then any other labels that the documents have.
    labels: list[Any]
    # For each document, positions in ``labels``.
    truth: NDArray[np.intp]
    predicted: NDArray[np.intp]
    n_classes: int
    report: Report | None

    @classmethod
    def of(
        cls,
        model: Model,
        X: Any,
        y: Any,
        limits: _core.Limits,
        preferred_text: tuple[str | int, ...] = (),
    ) -> Self:
        """Of a ``Corpus``, for the rows that have a text and a label."""
        if y is None and not is_corpus(X):
            raise TypeError("Testing needs the true labels. Pass y, or a Corpus as X.")
        if y is not None and is_corpus(X):
            raise TypeError("A Corpus has its own labels, so pass no y.")
        parts: list[tuple[NDArray[np.intp], NDArray[Any]]]
        if is_corpus(X):
            rows = file_set(X).open(preferred_text=preferred_text)
            parts = [(model.classify(x.input, limits), x.classes) for x in rows.chunks()]
            names, report = rows.finish()
        else:
            (names, numbers), report = labels.encode(y), None
            parts = [(model.classify(in_memory(X, numbers), limits), numbers)]
        classes = model.classes.tolist()
        if not names:
            raise ValueError(f"There are no labelled documents to test: {report or 'X is empty'}.")
        if is_corpus(X):
            names = _as_classes(names, classes)
        _refuse_misspelt(names, classes)
        known = classes + labels.sort(list(set(names).difference(classes)))[0].tolist()
        position = {label: at for at, label in enumerate(known)}
        predicted, numbers = map(np.concatenate, zip(*parts, strict=True))
        truth = np.array([position[label] for label in names])[numbers]
        _refuse_other_labels(known, len(classes), truth)
        return cls(known, truth, predicted, len(classes), report)

    def performance(self) -> Performance:
        n_unknown = len(self.labels) - self.n_classes
        return Performance(self.labels, tally(self.truth, self.predicted), n_unknown)


def _as_classes(given: list[Any], classes: list[Any]) -> list[Any]:
    """The class that each label spells, if each spells just one, and otherwise the labels.

    Reading chooses a label's case and type, so it turns the "Pos" of a model's own data into "pos".
    """
    spelt: dict[str, set[Any]] = {}
    for label in classes:
        for spelling in _spellings(label):
            spelt.setdefault(spelling, set()).add(label)
    matches = [{c for x in _spellings(label) for c in spelt.get(x, ())} for label in given]
    return [x.pop() for x in matches] if all(len(x) == 1 for x in matches) else given


def _refuse_other_labels(known: list[Any], n_classes: int, truth: NDArray[np.intp]) -> None:
    """Refuses labels of another scheme, though some may coincide, as ``True`` does with 1 star.

    A few unknown labels are only misses, since a fold of a grid search may lack a class.
    """
    sizes = np.bincount(truth, minlength=len(known))
    of_classes, of_others = np.split(sizes, [n_classes])
    # Such as 1 and 2 for 0 and 1. Among many classes, some come and go by themselves.
    is_renamed = n_classes <= labels.FEW_CLASSES and not of_classes.all()
    is_common = of_others.max(initial=0) >= min(_ROWS_OF_A_REAL_CLASS, max(len(truth) / 4, 2))
    if of_others.sum() > of_classes.sum() or (is_renamed and is_common):
        raise ValueError(
            f"The labels do not match the model's classes, {known[:n_classes]!r:.100}: "
            f"{of_others.sum():,} of {len(truth):,} rows have one of {known[n_classes:]!r:.100}. "
            "Label the documents as in training, or use relabel."
        )


def _refuse_misspelt(given: list[Any], classes: list[Any]) -> None:
    known = {spelling: label for label in classes for spelling in _spellings(label)}
    unknown = set(given).difference(classes)
    for label in filter(unknown.__contains__, given):
        if alike := _spellings(label) & known.keys():
            raise ValueError(
                f"The label {label!r} differs from the model's class {known[min(alike)]!r} only in "
                "case or type. Write the labels as in training, or use relabel."
            )


def _spellings(label: Any) -> set[str]:
    """How ``label`` could be written as text, in lower case."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    is_whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
    return {text.strip().casefold(), *([f"{int(label)}", f"{int(label)}.0"] if is_whole else [])}
