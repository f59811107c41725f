"""Streaming a model's predictions as lines of JSON or CSV.

Formatting each line in Python would take longer than predicting it. So a batch's lines are a matrix
of bytes: each winner's label, then a template in which the digits are filled a column at a time.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.escaping import spreadsheet
from ..linear import regression
from ..output import kept
from ..output.kept import json_text
from ..reading.passes import Chunk
from .model import Matches, Model

_CACHED_TERMS = 1 << 18
_NUMBER = "%.6f"
# Stands for a probability in a line. No label has it, since control characters are escaped.
_PLACEHOLDER = "\1" * len("0.000000")
_THREE_DIGITS = np.array([f"{n:03}" for n in range(1000)], dtype="S3")


class PredictionWriter:
    """With ``explain``, a line also has its ``top`` terms, or all, as in ``Classifier.explain``."""

    def __init__(
        self, model: Model, as_csv: bool, explain: bool, top: int | None, keep: Sequence[str]
    ) -> None:
        self._model, self._as_csv, self._explain, self._top = model, as_csv, explain, top
        self.escaped_cells = 0
        """How many kept values got an apostrophe, so that a spreadsheet does not run them."""
        classes = model.classes.tolist()
        if as_csv:
            names = ["label", *(f"p_{x}" for x in classes), *["intercept", "terms"] * explain]
            kept_names = kept.names(keep, names)
            self._header = ",".join(map(spreadsheet, names + kept_names)) + "\n"
            self._explanation = f",{_NUMBER},%s\n"
            labels, end = list(map(spreadsheet, classes)), "\n"
            shares = f",{_PLACEHOLDER}" * len(classes)
        else:
            kept_names = kept.names(
                keep, ["label", "probabilities", *["intercept", "terms"] * explain]
            )
            self._header = ""
            self._explanation = f', "intercept": {_NUMBER}, "terms": {{%s}}}}\n'
            labels, end = [f'{{"label": {json_text(x)}' for x in classes], "}\n"
            shares = ", ".join(f"{json_text(str(x))}: {_PLACEHOLDER}" for x in classes)
            shares = f', "probabilities": {{{shares}}}'
        self._kept, self._end = dict(zip(keep, kept_names, strict=True)), end
        # NumPy pads the labels to one length with NULs, which are removed from the output.
        self._labels = (
            np.array([x.encode() for x in labels]).view(np.uint8).reshape(len(labels), -1)
        )
        self._template = np.frombuffer((shares + end * (not explain)).encode(), np.uint8)
        places = np.flatnonzero(self._template == 1)[:: len(_PLACEHOLDER)]
        self._share_offsets = self._labels.shape[1] + places
        self._term = lru_cache(_CACHED_TERMS)(self._term_template)

    def write(self, chunks: Iterator[Chunk], file: IO[bytes], limits: _core.Limits) -> None:
        file.write(self._header.encode())
        for chunk in chunks:
            lines = self._lines(chunk.input, limits)
            file.write(self._with_kept(lines, chunk, file.isatty()) if self._kept else lines)
            file.flush()

    def _with_kept(self, lines: bytes, chunk: Chunk, to_terminal: bool) -> bytes:
        columns = [lines.decode().split(self._end)[:-1]]
        for field, name in self._kept.items():
            if self._as_csv:
                cells, escaped = kept.csv_cells(chunk.side.written(field), to_terminal)
                self.escaped_cells += escaped
            else:
                cells = kept.json_members(name, chunk.side.written(field))
            columns.append(cells)
        return self._end.join([*map("".join, zip(*columns, strict=True)), ""]).encode()

    def _lines(self, documents: _core.Input, limits: _core.Limits) -> bytes:
        matches = self._model.explain(documents, limits) if self._explain else None
        decisions = matches.decisions if matches else self._model.decide(documents, limits)
        winners = self._model.winners(decisions)
        templates = np.broadcast_to(self._template, (len(winners), len(self._template)))
        lines = np.hstack([self._labels.take(winners, axis=0), templates])
        for place, shares in zip(
            self._share_offsets, regression.probabilities(decisions).T, strict=True
        ):
            lines[:, place : place + len(_PLACEHOLDER)] = _decimals(shares)
        if not matches:
            return lines.tobytes().replace(b"\0", b"")
        intercepts = self._model.intercepts(winners).tolist()
        explanations = zip(intercepts, self._terms(matches), strict=True)
        ends = (self._explanation % values for values in explanations)
        return b"".join(
            x.tobytes().replace(b"\0", b"") + end.encode()
            for x, end in zip(lines, ends, strict=True)
        )

    def _terms(self, matches: Matches) -> list[str]:
        order = matches.strongest(self._top)
        templates = map(self._term, self._model.spell(matches, order).tolist())
        items = map(str.__mod__, templates, matches.values[order].tolist())
        sizes = matches.top_sizes(self._top).tolist()
        if self._as_csv:
            return [spreadsheet("; ".join(islice(items, size))) for size in sizes]
        return [", ".join(islice(items, size)) for size in sizes]

    def _term_template(self, term: str) -> str:
        text = term.replace("%", "%%")
        return f"{text} (%+.4f)" if self._as_csv else f"{json_text(text)}: {_NUMBER}"


def _decimals(shares: NDArray[np.float64]) -> NDArray[np.uint8]:
    """The characters of each probability, to six decimal places."""
    millionths = np.rint(shares * 1e6).astype(np.int32)
    digits = np.empty(len(shares), dtype=[("whole", "S2"), ("high", "S3"), ("low", "S3")])
    digits["whole"] = np.where(millionths == 10**6, b"1.", b"0.")
    digits["high"] = _THREE_DIGITS[millionths // 1000 % 1000]
    digits["low"] = _THREE_DIGITS[millionths % 1000]
    return digits.view(np.uint8).reshape(-1, len(_PLACEHOLDER))
