"""The documents of one call, in a form that can be read more than once."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import length_hint
from os import PathLike
from typing import Any, NamedTuple

from .. import _core
from ..common import labels
from ..corpus import Corpus, file_set
from ..counting.documents import Reading, open_documents


class _ReadFile(NamedTuple):
    contents: Any

    def read(self) -> Any:
        return self.contents


class Documents:
    """What a user passed to a vectorizer whose ``input`` is ``kind``."""

    def __init__(self, X: Any, kind: str) -> None:
        self.is_repeatable = True
        # Corpora and columns have nothing to decode, and the core reads them by itself.
        self._is_native = type(X) is not list and kind == "content" and _is_native(X)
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


def _is_native(X: Any) -> bool:
    if hasattr(X, "iloc"):
        # scikit-learn takes pandas' columns itself, and refuses their missing values.
        with suppress(AttributeError):
            return bool(X.dtype.storage.startswith("pyarrow") and not X.hasnans)
        return False
    is_arrow = hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__")
    return is_arrow or isinstance(X, Corpus)


def _texts(X: Any) -> list[Any]:
    if isinstance(X, Corpus):
        reading = file_set(X).open(labelled=False, every_row=True)
        texts = list(chain.from_iterable(chunk.texts() for chunk in reading.chunks()))
        reading.finish()
        return texts
    column = labels.single_column(X, "X")
    values = column.to_pylist() if hasattr(column, "to_pylist") else column
    return ["" if value is None else value for value in values]
