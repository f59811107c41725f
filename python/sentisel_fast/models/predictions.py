"""A model's predictions as lines of JSON or CSV."""

import json
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core, escaping
from ..linear import regression
from .model import Matches, Model

_NUMBER = "%.6f"


class Lines:
    """Formats a batch of documents at a time. With ``explain``, a line has its ``top`` terms, or
    all of them, and what each adds to the decision value, as in ``Classifier.explain``."""

    def __init__(self, model: Model, as_csv: bool, explain: bool, top: int | None = None) -> None:
        self._model, self._as_csv, self._explain, self._top = model, as_csv, explain, top
        classes = model.classes.tolist()
        self._labels = np.array([(_csv if as_csv else _json)(x) for x in classes], dtype=object)
        if as_csv:
            names = ["label", *(f"p_{x}" for x in classes), *["intercept", "terms"] * explain]
            self.header = ",".join(map(_csv, names)) + "\n"
            self._line = ",".join(["%s", *[_NUMBER] * len(classes), *[_NUMBER, "%s"] * explain])
        else:
            self.header = ""
            keys = (_json(str(x)).replace("%", "%%") for x in classes)
            shares = ", ".join(f"{key}: {_NUMBER}" for key in keys)
            terms = f', "intercept": {_NUMBER}, "terms": {{%s}}' * explain
            self._line = f'{{"label": %s, "probabilities": {{{shares}}}{terms}}}'
        self._term = cache(self._term_template)

    def of(self, documents: _core.Input, call: _core.Call) -> str:
        matches = self._model.match(documents, call) if self._explain else None
        decisions = matches.decisions if matches else self._model.decide(documents, call)
        winners = regression.winners(decisions)
        columns = [self._labels[winners], regression.probabilities(decisions)]
        if matches:
            outputs = winners if decisions.shape[1] > 1 else np.zeros_like(winners)
            columns += [self._model.weights[-1, outputs], self._terms(matches, outputs)]
        # One format call for the batch is several times as fast as one for each line.
        return f"{self._line}\n" * len(winners) % tuple(np.column_stack(columns).ravel().tolist())

    def _terms(self, matches: Matches, outputs: NDArray[np.intp]) -> NDArray[np.object_]:
        order, added = self._model.contributions(matches, outputs, self._top)
        templates = map(self._term, matches.terms[order].tolist())
        items = map(str.__mod__, templates, added.tolist())
        sizes = np.minimum(matches.sizes, min(self._top or len(order), len(order))).tolist()
        if self._as_csv:
            cells = [_csv("; ".join(islice(items, size))) for size in sizes]
        else:
            cells = [", ".join(islice(items, size)) for size in sizes]
        return np.array(cells, dtype=object)

    def _term_template(self, term: int) -> str:
        text = self._model.strings[term].replace("%", "%%")
        return f"{text} (%+.4f)" if self._as_csv else f"{_json(text)}: {_NUMBER}"


def _json(value: Any) -> str:
    """Readable in any script, but with nothing that could steer a terminal."""
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _csv(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = escaping.spreadsheet(value)
    return '"{}"'.format(text.replace('"', '""')) if any(c in text for c in '",;') else text
