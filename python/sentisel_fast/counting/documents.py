"""Whatever users pass as ``X`` and ``y``, to one pass over documents for the core."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from operator import length_hint
from os import PathLike
from typing import Any, NamedTuple

from .. import _core
from ..common import labels
from ..common.inputs import in_memory, is_arrow_column, single_column
from ..corpus import Corpus, file_set
from ..reading.about import About
from ..reading.options import Field
from ..reading.side import Side
from ..report import Report


class Reading(NamedTuple):
    """One pass over documents. Call ``finish`` after the core has drained ``input``."""

    input: _core.Input
    finish: Callable[[], tuple[list[Any], Report | None]]
    """Gives the label of each class number, and the report if rows may have been skipped."""
    labelled: bool
    text_fields: Sequence[tuple[str | int, ...]] = ()
    side: Callable[[], Side] | None = None
    """For a ``Corpus``, gives once what was kept beside the drained rows."""
    describe: Callable[[], About] = About

    @property
    def about(self) -> About:
        return self.describe()


def is_corpus(X: Any) -> bool:
    return isinstance(X, Corpus)


def open_documents(
    X: Any,
    y: Any = None,
    *,
    labelled: bool | None = True,
    every_row: bool = False,
    is_part: bool = False,
    fields: Sequence[Field] = (),
    origins: bool = False,
    tags: bool = False,
    preferred_text: tuple[Field, ...] = (),
) -> Reading:
    """Starts a pass. ``is_part`` says that these are only some of the documents.

    The other options apply to a ``Corpus``, which brings its own labels: see ``FileSet.open``.
    """
    if isinstance(X, Corpus):
        if y is not None:
            raise TypeError(
                "A Corpus has its own labels, so pass no y. To change them, use relabel."
            )
        rows = file_set(X).open(
            labelled=labelled,
            every_row=every_row,
            fields=fields,
            origins=origins,
            tags=tags,
            preferred_text=preferred_text,
        )
        about = partial(About.of, file_set(X), rows)
        return Reading(rows.input, rows.finish, rows.labelled, rows.text_fields, rows.side, about)
    names, classes = ([labels.UNLABELLED], None) if y is None else labels.encode(y, is_part)
    return Reading(in_memory(X, classes), lambda: (names, None), labelled=y is not None)


class _ReadFile(NamedTuple):
    contents: Any

    def read(self) -> Any:
        return self.contents


class Documents:
    """``X`` for a drop-in vectorizer whose ``input`` is ``kind``, which may read it many times."""

    def __init__(self, X: Any, kind: str) -> None:
        self.is_repeatable = True
        # The core reads corpora and Arrow columns by itself, since they have nothing to decode.
        # But scikit-learn refuses the missing values of a pandas column, so it must see those.
        self._is_native = kind == "content" and (
            is_corpus(X) or (is_arrow_column(X) and not getattr(X, "hasnans", False))
        )
        if self._is_native and hasattr(X, "read_all"):
            # A stream of Arrow batches can be read only once.
            X = X.read_all()
        if kind == "file":
            X = [_ReadFile(file.read()) for file in X]
        elif not (type(X) is list or self._is_native):
            rest = iter(X)
            first = list(islice(rest, 1))
            # A generator may fill one object again and again, so only strings are safe to keep.
            self.is_repeatable = rest is not X or all(
                isinstance(document, str | bytes | PathLike) for document in first
            )
            X = [*first, *rest] if self.is_repeatable else chain(first, rest)
        self._source = X

    def open_texts(self, strict: bool) -> Reading | None:
        """One pass for the core, if all are strings."""
        if not self._is_native:
            return reading_of(self._source, strict) if _core.are_texts(self._source) else None
        if isinstance(self._source, Corpus):
            return open_documents(self._source, labelled=False, every_row=True)
        # A column may hold anything, such as bytes.
        with suppress(TypeError):
            reading = open_documents(self._source)
            return None if reading.input.has_tokens() else reading
        return None

    def size(self) -> float:
        """About how many characters they hold, or infinity unless they are a short list."""
        is_short = type(self._source) is list and len(self._source) < 10_000
        return sum(map(length_hint, self._source)) if is_short else math.inf

    def hold_iterators(self) -> bool:
        """Whether some document is itself used up by reading it."""
        return any(issubclass(kind, Iterator) for kind in set(map(type, self.items())))

    def items(self) -> Iterable[Any]:
        """The documents as scikit-learn would take them."""
        if self._is_native:
            self._source, self._is_native = _texts(self._source), False
        return self._source  # type: ignore[no-any-return]


def reading_of(documents: Iterable[str | list[str]], strict: bool) -> Reading:
    """If ``strict``, a lone surrogate raises ``UnicodeEncodeError`` and does not become U+FFFD."""
    source = _core.Input.from_iterable(documents, None, strict)
    return Reading(source, lambda: ([], None), labelled=False)


def _texts(X: Any) -> list[Any]:
    if isinstance(X, Corpus):
        reading = file_set(X).open(labelled=False, every_row=True)
        texts = list(chain.from_iterable(chunk.texts() for chunk in reading.chunks()))
        reading.finish()
        return texts
    column = single_column(X, "X")
    values = column.to_pylist() if hasattr(column, "to_pylist") else column
    return ["" if value is None else value for value in values]
