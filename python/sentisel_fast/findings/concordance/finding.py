"""Every occurrence of a phrase, with the text around it."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from ... import _core
from ...analyzer import Analyzer, as_analyzer, compiled
from ...common import checks, resources
from ...common.inputs import in_memory
from ...corpus import Corpus, file_set
from ...output import frame
from ...reading.passes import Pass
from ...reading.side import Side, Written
from ...report import Report
from .query import SENTENCE_END, parse, phrase_list

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, list[Any]]

NUMBERS = ("row", "start", "end")
TEXTS = ("left", "match", "right")


def find(
    X: Any,
    phrase: str | Sequence[str] | None = None,
    *,
    any_of: Iterable[str | Sequence[str]] | None = None,
    analyzer: Analyzer | str = "review",
    limit: int | None = None,
    fields: Sequence[str] = (),
    width: int = 40,
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> "pd.DataFrame":
    """Finds each occurrence of a phrase that ``count`` would count, in row order.

    Parameters
    ----------
    X : Corpus, iterable of str, or a NumPy, pandas, Polars or Arrow column
        The documents. They need no labels.
    phrase : str or list of str
        Text, which is analyzed as the documents are. A ``*`` at a word's end matches any ending,
        and signs at a word's edge, as in ``C++``, must be there too. A term from ``top``, such as
        ``NOT_love``, and a list of tokens are found as they stand.
    any_of : list of phrases
        Several phrases to find in one pass, in place of ``phrase``.
    analyzer : Analyzer or the name of a preset
    limit : int, optional
        Stop after this many matches.
    fields : list of str
        Fields of a ``Corpus`` to give beside each match.
    width : int
        The most characters on each side of a match.
    n_jobs, memory_limit, progress
        As for ``count``. More matches than the limit has room for are refused.

    Returns
    -------
    DataFrame
        ``row``, ``start``, ``end``, ``left``, ``match`` and ``right``, and from a ``Corpus`` also
        ``file``, ``label`` and the ``fields``. ``row`` counts the items of ``X``, or the data rows
        of a file, from 0. ``text[start:end]`` is the match in the text as it was given.

    Examples
    --------
    >>> find(["No wifi", "Free <b>Wi-Fi</b>!"], "wi fi").iloc[0].tolist()[3:]
    ['Free <b>', 'Wi-Fi', '</b>!']
    """
    import pandas as pd

    if (phrase is None) == (any_of is None):
        raise TypeError("find takes either a phrase or any_of, a list of phrases.")
    phrases = [phrase] if phrase is not None else phrase_list(any_of, "any_of")
    concordance = Concordance(phrases, analyzer, limit, fields, width)
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        columns = concordance.search(X, limits)
    types: dict[str, Any] = dict.fromkeys(NUMBERS, "int64") | dict.fromkeys([*TEXTS, "file"], str)
    series = {name: pd.Series(values, dtype=types.get(name)) for name, values in columns.items()}
    return frame(series)


class Concordance:
    """One search. The arguments are those of ``find``."""

    def __init__(
        self,
        phrases: Sequence[str | Sequence[str]],
        analyzer: Analyzer | str,
        limit: int | None,
        fields: Sequence[str],
        width: int,
    ) -> None:
        analyzer = as_analyzer(analyzer)
        self._phrases = [tokens for phrase in phrases for tokens in parse(phrase, analyzer)]
        self._limit = None if limit is None else _size("limit", limit)
        self._fields = list(dict.fromkeys([fields] if isinstance(fields, str) else fields or ()))
        self._width = _size("width", width)
        self._core = _core.Concordance(compiled(analyzer), _core.PhraseSets([self._phrases], []))
        self._matches = self._rows = self._bytes = 0
        self._searches_every_row = True
        self._report: Report | None = None

    def search(self, X: Any, limits: _core.Limits) -> Columns:
        """All the matches at once."""
        if not isinstance(X, Corpus):
            if self._fields:
                raise TypeError("Only a Corpus has fields. Pass read(table) or read(path) as X.")
            return self._lines(in_memory(X), limits)[0]
        if self._limit is not None:
            parts = []
            with limits.reserve(0, "The matches", "Lower limit or width.") as held:
                for part in self.stream(X, limits):
                    parts.append(part)
                    held.resize(self._bytes)
            return {name: list(chain.from_iterable(x[name] for x in parts)) for name in parts[0]}
        # With no order to keep while reading, every thread reads and several files are open.
        reading = self._open(X, live=False)
        lines, classes = self._lines(reading.input, limits)
        side, names = reading.side(), reading.finish()[0]
        return self._traced(lines, classes, side, names if reading.labelled else None)

    def stream(self, corpus: Corpus, limits: _core.Limits, live: bool = False) -> Iterator[Columns]:
        """The matches in row order, in one or more parts. ``live`` keeps up with a slow pipe."""
        reading = self._open(corpus, live)
        yield {name: [] for name in self._names()}
        for chunk in reading.chunks():
            lines, classes = self._lines(chunk.input, limits)
            names = chunk.class_labels if reading.labelled else None
            yield self._traced(lines, classes, chunk.side, names)
            if self._matches == self._limit:
                return
        self._report = reading.finish()[1]

    def summary(self) -> str:
        """What a ``stream`` that has ended found and read."""
        tokens = " or ".join(
            " ".join(repr(str(token)) for token in phrase if token.word != SENTENCE_END)
            for phrase in self._phrases
        )
        found = f"{_many(self._matches, 'match', 'matches')} in {_many(self._rows, 'row', 'rows')}"
        if self._report is None:
            return f"Stopped after {found}"
        unlabelled = "no_label" in self._report.skipped and self._searches_every_row
        return (
            f"{found if self._matches else f'No match for the tokens {tokens}'}; {self._report}"
            + "; the rows without a label were searched too" * unlabelled
        )

    def _open(self, corpus: Corpus, live: bool) -> Pass:
        files = file_set(corpus)
        # Relabelling asks for some classes, and a row without a label is in none of them.
        self._searches_every_row = not files.regrouping
        return files.open(
            labelled=None,
            every_row=self._searches_every_row,
            live=live,
            fields=self._fields,
            origins=True,
        )

    def _lines(self, documents: _core.Input, limits: _core.Limits) -> tuple[Columns, list[int]]:
        """The matches, whose rows count from the first of ``documents``, and the class of each."""
        wanted = None if self._limit is None else self._limit - self._matches
        rows, classes, columns, size = self._core.lines(documents, self._width, wanted, limits)
        self._matches += len(rows)
        self._bytes += size
        self._rows += len(set(rows))
        return dict(zip([*NUMBERS, *TEXTS], [rows, *columns], strict=True)), classes

    def _traced(
        self, lines: Columns, classes: list[int], side: Side, labels: list[Any] | None
    ) -> Columns:
        """``lines`` with the file, the row there, the label and the fields of each."""
        rows = lines["row"]
        paths, rows_there = side.origins(rows)
        columns = [
            *(lines | {"row": rows_there}).values(),
            paths,
            [labels[at] if labels and at >= 0 else None for at in classes],
            *(_values(side.written(field), rows) for field in self._fields),
        ]
        return dict(zip(self._names(), columns, strict=True))

    def _names(self) -> list[str]:
        names = [*NUMBERS, *TEXTS, "file", "label"]
        for name in map(str, self._fields):
            while name in names:
                name += "_field"
            names.append(name)
        return names


def _values(field: Written, rows: list[int]) -> list[Any]:
    """As they were written, so that no value's type depends on which other rows were read."""
    return [
        json.loads(text) if (text := field.values[code]) and field.is_literal[code] else text
        for code in field.codes[rows].tolist()
    ]


def _size(name: str, value: Any) -> int:
    return min(checks.whole_number(name, value, lowest=0), sys.maxsize)


def _many(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"
