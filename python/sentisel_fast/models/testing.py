"""A model's answers for labelled documents, beside their true labels."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..common.inputs import in_memory
from ..corpus import file_set
from ..counting.documents import is_corpus
from ..report import Report
from . import tags
from .measures import Performance
from .tally import Answers, Tally
from .targets import row_weights
from .trained import Model

# A split of the rows can leave a rarer class than this out of training by chance.
_ROWS_OF_A_REAL_CLASS = 10


def measure(
    model: Model, X: Any, y: Any, limits: _core.Limits, sample_weight: Any = None
) -> tuple[Performance, Report | None]:
    """Of a ``Corpus``, on the rows that have a text and a label."""
    if y is None and not is_corpus(X):
        raise TypeError("Testing needs the true labels. Pass y, or a Corpus as X.")
    if y is not None and is_corpus(X):
        raise TypeError("A Corpus has its own labels, so pass no y.")
    classes = model.classes.tolist()
    if is_corpus(X):
        reading = file_set(X).open(
            every_row=True, preferred_text=model.text_fields, tags=model.has_tags
        )
        parts = [(*model.classify(x.input, limits), x.classes) for x in reading.chunks()]
        names, report = reading.finish()
    else:
        y, form = tags.read_tags(y, classes if model.has_tags else None)
        if form and not model.has_tags:
            if set(map(len, y)) != {1}:
                raise ValueError("y has tags, but the model gives one label a row. Fit it to tags.")
            # As `read` takes lists of one item.
            y = list(chain.from_iterable(y))
        (names, numbers), report = labels.encode(y, is_part=model.has_tags), None
        parts = [(*model.classify(in_memory(X, numbers), limits), numbers)]
    if not names:
        raise ValueError(f"There are no labelled documents to test: {report or 'X is empty'}.")
    predicted, probabilities, numbers = map(np.concatenate, zip(*parts, strict=True))
    rows = np.flatnonzero(numbers >= 0)
    known, truth = _true_answers(model, names, numbers[rows], from_file=is_corpus(X))
    predicted, n_unknown = predicted[rows], len(known) - len(classes)
    if model.has_tags:
        predicted = np.pad(predicted, [(0, 0), (0, n_unknown)])
    weights = None if sample_weight is None else row_weights(sample_weight, len(rows))
    tally = Tally.of(Answers(rows, truth, predicted, probabilities[rows], weights))
    return Performance(known, tally, n_unknown), report


def _true_answers(
    model: Model, names: list[Any], numbers: NDArray[Any], from_file: bool
) -> tuple[list[Any], NDArray[Any]]:
    """The model's classes and then any other labels, and each row's label or tags among those."""
    classes = model.classes.tolist()
    tag_sets = [x if isinstance(x, labels.Tags) else (x,) for x in names]
    given = list(dict.fromkeys(label for x in tag_sets for label in x))
    meant = _as_classes(given, classes) if from_file else given
    _refuse_misspelt(meant, classes)
    known = classes + labels.sort(list(set(meant).difference(classes)))[0].tolist()
    meaning = dict(zip(given, meant, strict=True))
    if model.has_tags:
        truth = tags.indicator([[meaning[tag] for tag in x] for x in tag_sets], known)[numbers]
        sizes = truth.sum(axis=0)
    else:
        positions = {label: at for at, label in enumerate(known)}
        truth = np.array([positions[meaning[label]] for label in names])[numbers]
        sizes = np.bincount(truth, minlength=len(known))
    _refuse_other_labels(known, len(classes), sizes)
    return known, truth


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


def _refuse_other_labels(known: list[Any], n_classes: int, sizes: NDArray[Any]) -> None:
    """Refuses labels of another scheme, though some may coincide, as ``True`` does with 1 star.

    A few unknown labels are only misses, since a fold of a grid search may lack a class.
    """
    of_classes, of_others = np.split(sizes, [n_classes])
    # Such as 1 and 2 for 0 and 1. Among many classes, some come and go by themselves.
    is_renamed = n_classes <= labels.FEW_CLASSES and not of_classes.all()
    is_common = of_others.max(initial=0) >= min(_ROWS_OF_A_REAL_CLASS, max(sizes.sum() / 4, 2))
    if of_others.sum() > of_classes.sum() or (is_renamed and is_common):
        raise ValueError(
            f"The labels do not match the model's classes, {known[:n_classes]!r:.100}: "
            f"{of_others.sum():,} of {sizes.sum():,} labels are among {known[n_classes:]!r:.100}. "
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
